package lsp

import (
	"context"
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

func (s *server) Initialize(ctx context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.peer = describePeer(params)
	if s.pages.known = map[string]rulePage{}; s.peer.followsLinks {
		s.pages.folder = s.options.Pages
	}
	s.schedule = newSchedule(newView(initialFolders(params)), s.options.Debounce)
	s.analyst = newAnalyst(s)
	s.stage.Store(running)
	if pid := int(orZero(params.ProcessID)); pid > 0 {
		s.exitWith(ctx, pid)
	}
	return &protocol.InitializeResult{
		Capabilities: s.capabilities(),
		ServerInfo:   protocol.ServerInfo{Name: "gradvet", Version: protocol.NewOptional(s.options.Version)},
	}, nil
}

//nolint:staticcheck // Clients without workspace folders have only the deprecated fields.
func initialFolders(params *protocol.InitializeParams) []string {
	folders, _ := params.WorkspaceFolders.Get()
	if len(folders) == 0 {
		root := orZero(params.RootURI)
		if path, _ := params.RootPath.Get(); root == "" && path != "" {
			root = uri.File(path)
		}
		folders = []protocol.WorkspaceFolder{{URI: root}}
	}
	return folderPaths(folders)
}

func (s *server) capabilities() protocol.ServerCapabilities {
	// Cells without code are synced too, so that cells have the numbers that check gives them.
	cells := []protocol.NotebookCellLanguage{{Language: "python"}, {Language: "markdown"}, {Language: "raw"}}
	offered := protocol.ServerCapabilities{
		PositionEncoding: protocol.PositionEncodingKind(s.peer.encoding),
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true),
		},
		NotebookDocumentSync: &protocol.NotebookDocumentSyncOptions{Save: new(true), NotebookSelector: []protocol.NotebookSelector{
			&protocol.NotebookDocumentFilterWithNotebook{Notebook: protocol.String("*"), Cells: cells},
		}},
		CodeLensProvider:   &protocol.CodeLensOptions{},
		HoverProvider:      protocol.Boolean(true),
		CodeActionProvider: &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, fixAllKind}},
		Workspace: &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
			Supported: new(true), ChangeNotifications: protocol.Boolean(true),
		}},
	}
	if !s.peer.takesActions {
		offered.CodeActionProvider = protocol.Boolean(true)
		offered.ExecuteCommandProvider = protocol.ExecuteCommandOptions{Commands: []string{applyEditCommand}}
	}
	if s.peer.InlayHints {
		offered.InlayHintProvider = protocol.Boolean(true)
	}
	if s.peer.pulls {
		offered.DiagnosticProvider = &protocol.DiagnosticOptions{Identifier: new("gradvet"), InterFileDependencies: true, WorkspaceDiagnostics: true}
	}
	return offered
}

// startWork waits for the first message after initialize, since the server may send nothing before its answer to that.
func (s *server) startWork(ctx context.Context) {
	ctx, s.stopWork = context.WithCancel(ctx)
	context.AfterFunc(ctx, s.schedule.close)
	go s.analyst.run(ctx)
	go s.watchDisk(ctx)
}

func (s *server) Shutdown(context.Context) error {
	s.stage.Store(shutDown)
	s.stopWork()
	return nil
}

func (s *server) Exit(context.Context) error {
	s.end(ErrNoShutdown)
	return nil
}

// exitWith ends the server when the client's process dies, which leaves standard input open if a child inherited it.
func (s *server) exitWith(ctx context.Context, pid int) {
	process, err := os.FindProcess(pid)
	// If the process cannot be found at the start, the client runs in another container.
	if err != nil || hasEnded(process) {
		return
	}
	go func() {
		defer s.end(ErrNoShutdown)
		if runtime.GOOS == "windows" {
			_, _ = process.Wait()
			return
		}
		for sleep(ctx, s.options.Poll) && !hasEnded(process) {
			continue
		}
	}()
}

func hasEnded(process *os.Process) bool {
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
