package lsp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"gradvet/internal/check"
	"gradvet/internal/engine"
	"gradvet/internal/source"
)

// analyst checks each view that the schedule hands it.
type analyst struct {
	server    *server
	publisher publisher
	progress  *progress

	// mu keeps the calls of a checker from overlapping.
	mu       sync.Mutex
	checkers map[string]*check.Checker
}

func newAnalyst(s *server) *analyst {
	return &analyst{server: s, publisher: publisher{server: s}, checkers: map[string]*check.Checker{}}
}

func (a *analyst) run(ctx context.Context) {
	for {
		latest, unedited := a.server.schedule.next(ctx)
		if latest == nil {
			return
		}
		done := a.analyse(ctx, unedited, latest)
		if unedited.Err() != nil {
			continue
		}
		// Publishing first means that the answer to a request follows the diagnostics that it is about.
		a.publisher.publish(ctx, done)
		a.server.schedule.finish(done)
		a.progress.end()
		a.progress = nil
	}
}

// analyse gives an incomplete report if unedited ends.
func (a *analyst) analyse(ctx, unedited context.Context, v *view) *report {
	a.mu.Lock()
	defer a.mu.Unlock()
	scopes := v.scopes()
	maps.DeleteFunc(a.checkers, func(folder string, _ *check.Checker) bool { return scopes[folder] == nil })
	done := newReport(unedited, v, a.server.peer.encoding)
	for _, folder := range slices.Sorted(maps.Keys(scopes)) {
		if a.checkers[folder] == nil && a.progress == nil {
			a.progress = a.server.startProgress(ctx, v.revision)
		}
		request := check.Request{Paths: scopes[folder], Progress: a.progress.update, DeferFixes: true}
		request.Overrides.Speculative = a.server.peer.speculative
		err := a.withChecker(folder, func(checker *check.Checker) error {
			result, err := checker.Check(unedited, v.snapshot, request)
			if err == nil {
				done.add(folder, result, checker)
			}
			return err
		})
		if err != nil {
			done.addFailure(folder, err)
		}
	}
	return done
}

// withChecker turns a panic into an error, and drops the checker, whose caches may be half written.
func (a *analyst) withChecker(folder string, use func(*check.Checker) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			delete(a.checkers, folder)
			err = errors.New(a.server.logPanic(cause))
		}
	}()
	if a.checkers[folder] == nil {
		a.checkers[folder] = a.server.options.NewChecker()
	}
	return use(a.checkers[folder])
}

// describe tells what is known of the tensor at the offset that locate finds in a file. An edit cancels it.
func (a *analyst) describe(ctx context.Context, done *report, path string, locate func(*source.File) (int, bool)) (engine.TensorFacts, error) {
	var facts engine.TensorFacts
	folder, checked := done.scopeOf(path)
	if !checked {
		return facts, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(done.unedited, cancel)()
	a.mu.Lock()
	defer a.mu.Unlock()
	if done.unedited.Err() != nil {
		return facts, context.Canceled
	}
	request := check.Request{Paths: done.view.scopes()[folder]}
	err := a.withChecker(folder, func(checker *check.Checker) error {
		file, err := checker.File(done.view.snapshot, request, path)
		if err != nil {
			return nil //nolint:nilerr // The report has already named the file as skipped.
		}
		if offset, ok := locate(file); ok {
			facts, err = checker.Describe(ctx, done.view.snapshot, request, path, offset)
		}
		return err
	})
	return facts, err
}
