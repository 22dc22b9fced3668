package check

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"gradvet/internal/config"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// onlyJobs reports whether the request is about its jobs alone.
func (r Request) onlyJobs() bool { return len(r.Jobs) > 0 }

func (p *plan) job(command, dir string, u *unit) settings.Job {
	return settings.Job{Command: command, Dir: dir, Root: u.root.abs, Read: p.snapshot.Read}
}

// filesOfJob lists the files on the disk that a command of the request names, and that can bear on the analysis.
func (p *plan) filesOfJob(command string) []string {
	return slices.DeleteFunc(settings.Job{Command: command, Dir: p.request.Dir}.Files(), func(abs string) bool {
		return !source.IsWanted(abs) || !p.snapshot.Exists(abs) || p.snapshot.IsFolder(abs)
	})
}

// projectsOfJobs finds the project of each job of the request: that of the first program which
// it names, if that lies in one of its own, and else that of the working folder.
func (p *plan) projectsOfJobs() (folders []string) {
	here, _ := findRoot(p.snapshot, p.request.Dir)
	for _, command := range p.request.Jobs {
		folder := here.abs
		for _, abs := range p.filesOfJob(command) {
			if settings.IsConfig(abs) && !source.IsCode(abs) {
				continue
			}
			_, isHere := source.Within(here.abs, abs)
			if marked, ok := nearestWith(p.snapshot, filepath.Dir(abs), rootMarkers); ok && (!isHere || !p.isProject(here.abs)) {
				folder = marked
			} else if !isHere && source.IsCode(abs) || isGeneralFolder(here.abs) {
				own, _ := findRoot(p.snapshot, abs)
				folder = own.abs
			}
			break
		}
		folders = append(folders, folder)
	}
	return folders
}

func (p *plan) isProject(folder string) bool {
	marked, _ := nearestWith(p.snapshot, folder, slices.Concat(rootMarkers, weakMarkers))
	return marked == folder
}

// namedByJobs lists the files of a unit that the request's commands name. They count even if Git ignores them.
func (p *plan) namedByJobs(u *unit) (files []string) {
	for _, command := range p.request.Jobs {
		files = append(files, p.filesOfJob(command)...)
	}
	return slices.DeleteFunc(files, func(abs string) bool {
		_, inside := source.Within(u.root.abs, abs)
		return !inside
	})
}

// addJobs gives each unit the launches of the request's jobs, or else of those in its configurations.
func (p *plan) addJobs() error {
	for _, command := range p.request.Jobs {
		if err := p.addJob(command, p.request.Dir, p.units); err != nil {
			return err
		}
	}
	if p.request.onlyJobs() {
		return nil
	}
	users := map[*config.Config][]*unit{}
	for _, u := range p.units {
		for found := range p.configsOf(u) {
			if len(found.Launches) > 0 {
				users[found] = append(users[found], u)
			}
		}
	}
	for _, found := range slices.SortedFunc(maps.Keys(users), func(a, b *config.Config) int { return cmp.Compare(a.Path, b.Path) }) {
		dir := filepath.Dir(found.Path)
		// A configuration above several projects has jobs of those that are not checked now.
		isOwn := p.fixed != nil || slices.ContainsFunc(users[found], func(u *unit) bool {
			_, inside := source.Within(u.root.abs, dir)
			return inside && u.root.depth == 0
		})
		for _, launch := range found.Launches {
			if err := p.addJob(launch.Command, dir, users[found]); err != nil && isOwn {
				return &config.Error{Path: found.Path, Line: launch.Line, Message: err.Error()}
			}
		}
	}
	return nil
}

// configsOf is the set of the configurations of a unit's top folder and its checked files.
func (p *plan) configsOf(u *unit) map[*config.Config]bool {
	configs := map[*config.Config]bool{}
	if top, err := p.configOf(u.root.abs); err == nil {
		configs[top] = true
	}
	for _, path := range u.targets {
		configs[p.targets[u.tree.Abs(path)].config] = true
	}
	return configs
}

// addJob fails unless the command starts a program of one of the units.
func (p *plan) addJob(command, dir string, units []*unit) error {
	var why error
	started := false
	for _, u := range units {
		launches, err := p.job(command, dir, u).Launches(u.tree, settings.ConsoleScripts(u.tree))
		for i := range launches {
			if _, unreadable := u.tree.Read(launches[i].Script); unreadable != nil {
				return fmt.Errorf("`%s` starts %s, which cannot be analysed: %w", command, launches[i].Script, unreadable)
			}
			u.jobs = append(u.jobs, &launches[i])
		}
		why, started = cmp.Or(why, err), started || err == nil
	}
	if started {
		return nil
	}
	return fmt.Errorf("`%s` starts no Python program of the project: %w", command, why)
}
