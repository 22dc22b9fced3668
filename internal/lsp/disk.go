package lsp

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"gradvet/internal/source"
)

const (
	// pausePerPoll keeps polling to a hundredth of a core, however large the tree.
	pausePerPoll = 100
	// A client's watcher misses only what lies outside its folders, so polling can be this much slower.
	slowerWithWatcher = 5
)

// watchDisk asks the client to report changed files, and polls for what it does not: Neovim on Linux reports none.
func (s *server) watchDisk(ctx context.Context) {
	interval := s.options.Poll
	if s.peer.watchesFiles {
		interval *= slowerWithWatcher
		go s.registerWatcher(ctx)
	}
	for rest := interval; sleep(ctx, rest); {
		start := time.Now()
		if s.schedule.current().snapshot.Outdated() {
			s.schedule.refresh()
		}
		rest = max(interval, pausePerPoll*time.Since(start))
	}
}

// registerWatcher asks for everything, because a folder that is moved gives one event, with the folder's name.
func (s *server) registerWatcher(ctx context.Context) {
	err := s.client.RegisterCapability(ctx, &protocol.RegistrationParams{Registrations: []protocol.Registration{{
		ID:     "gradvet-files",
		Method: protocol.MethodWorkspaceDidChangeWatchedFiles,
		RegisterOptions: encode(&protocol.DidChangeWatchedFilesRegistrationOptions{
			Watchers: []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern("**/*")}},
		}),
	}}})
	if err != nil && ctx.Err() == nil {
		s.log.Printf("the client does not watch files: %v", err)
	}
}

func (s *server) DidChangeWatchedFiles(_ context.Context, params *protocol.DidChangeWatchedFilesParams) error {
	if slices.ContainsFunc(params.Changes, affectsAnalysis) {
		s.schedule.refresh()
	}
	return nil
}

// affectsAnalysis passes over the logs, images and checkpoints that a running job writes.
func affectsAnalysis(event protocol.FileEvent) bool {
	name := event.URI.Path()
	mayBeFolder := path.Ext(name) == "" && event.Type != protocol.FileChangeTypeChanged
	return !strings.Contains(name, "/.git/") && (source.IsWanted(name) || path.Base(name) == ".gitignore" || mayBeFolder)
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	return s.saved()
}

func (s *server) DidSaveNotebookDocument(context.Context, *protocol.DidSaveNotebookDocumentParams) error {
	return s.saved()
}

func (s *server) saved() error {
	if s.schedule.refresh(); s.peer.Run == onSave {
		return s.schedule.edit(func(*view) error { return nil })
	}
	return nil
}

func (s *server) DidChangeConfiguration(context.Context, *protocol.DidChangeConfigurationParams) error {
	s.schedule.refresh()
	return nil
}
