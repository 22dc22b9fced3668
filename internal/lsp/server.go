// Package lsp is the language server: it gives the findings of package check on an editor's unsaved text.
//
// Notifications run in order on the connection's reader, and each replaces the immutable view.
// One analyst checks the latest view, the edited code first. Requests run concurrently, and wait for the report on theirs.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"gradvet/internal/check"
)

// Options configure a server.
type Options struct {
	// Version is gradvet's own.
	Version string
	// NewChecker is called for each workspace folder, and for each folder with files outside them.
	NewChecker func() *check.Checker
	// Debounce is how long a change waits for the next one before it is analysed.
	Debounce time.Duration
	// Rest is how long a pause in the typing lasts before the roots that bear less on an edit are rerun.
	Rest time.Duration
	// Hold is how long a pause in the typing lasts before a syntax error may change the findings, and hovers are prepared.
	Hold time.Duration
	// Pages is a folder in which to keep the pages of rules, for links to lead to. It may be empty.
	Pages string
	// Poll is the shortest time between two looks at the disk, and at the client's process.
	Poll time.Duration
	// Log takes what the user need not see.
	Log io.Writer
}

// ErrNoShutdown is what Serve returns if the client leaves without a shutdown request.
var ErrNoShutdown = errors.New("the client left without shutting the server down")

// The stages of the protocol's lifecycle.
const (
	starting = iota
	running
	shutDown
)

type server struct {
	protocol.UnimplementedServer
	options  Options
	log      *log.Logger
	conn     jsonrpc2.Conn
	client   protocol.Client
	dispatch jsonrpc2.Handler
	stage    atomic.Int32
	end      context.CancelCauseFunc
	// cancels holds the context.CancelFunc of each running request, by its jsonrpc2.ID.
	cancels sync.Map

	// The rest is set by the initialize request.
	peer     peer
	pages    pages
	schedule *schedule
	analyst  *analyst
	stopWork context.CancelFunc
}

// Serve answers one client until it exits or dies. A read from in may still be pending when it returns.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	conn := newConn(in, out, end)
	s := &server{options: options, log: log.New(options.Log, "gradvet: ", 0), conn: conn, client: protocol.ClientDispatcher(conn), end: end}
	s.dispatch = protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	conn.Go(ctx, s.handle)
	<-ctx.Done()
	switch cause := context.Cause(ctx); {
	case s.stage.Load() == shutDown:
		return nil
	case errors.Is(cause, io.EOF), errors.Is(cause, ErrNoShutdown):
		return ErrNoShutdown
	default:
		return fmt.Errorf("the connection broke: %w", cause)
	}
}

// handle never fails a notification, because jsonrpc2 would close the connection.
func (s *server) handle(pooled context.Context, request *jsonrpc2.Request) (any, error) {
	// A context derived from the pooled one crashes the process once that is reused.
	ctx := jsonrpc2.DetachContext(pooled)
	method := request.Method()
	if err := s.admit(method); err != nil {
		if request.IsCall() {
			return nil, err
		}
		return nil, nil
	}
	if s.stage.Load() == running && s.stopWork == nil {
		s.startWork(ctx)
	}
	switch {
	case !request.IsCall():
		if _, err := s.call(ctx, request); err != nil && !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
			s.log.Printf("%s: %v", method, err)
		}
		return nil, nil
	case method == protocol.MethodInitialize || method == protocol.MethodShutdown:
		return s.call(ctx, request)
	}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, viewKey{}, s.schedule.current()))
	defer cancel()
	s.cancels.Store(request.ID(), cancel)
	defer s.cancels.Delete(request.ID())
	jsonrpc2.Async(pooled)
	return s.call(ctx, request)
}

// admit refuses a method that the lifecycle does not allow at this stage.
func (s *server) admit(method string) error {
	switch stage := s.stage.Load(); {
	case method == protocol.MethodExit:
		return nil
	case stage == starting && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the server is not initialized")
	case stage == running && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case stage == shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is shut down")
	}
	return nil
}

// call runs a method, and gives each kind of failure its error code.
func (s *server) call(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = nil, jsonrpc2.NewError(jsonrpc2.InternalError, s.logPanic(cause))
		}
	}()
	switch request.Method() {
	case protocol.MethodCancelRequest:
		return nil, s.cancelRequest(request.Params())
	case stepMethod:
		result, err = s.describeStep(ctx, request.Params())
	default:
		result, err = s.dispatch(ctx, request)
	}
	switch {
	case errors.Is(err, context.Canceled):
		return nil, protocol.ErrRequestCancelled
	case errors.Is(err, jsonrpc2.ErrParse) && !isServed(request.Method()):
		// The dispatcher reads the parameters before it knows whether the method exists.
		return nil, jsonrpc2.ErrMethodNotFound
	case errors.Is(err, jsonrpc2.ErrParse):
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "bad parameters"+strings.TrimPrefix(err.Error(), jsonrpc2.ErrParse.Message))
	}
	return result, err
}

// isServed reports whether the server has a use for a method's parameters.
func isServed(method string) bool {
	switch method {
	case protocol.MethodInitialize, protocol.MethodTextDocumentHover, protocol.MethodTextDocumentCodeAction,
		protocol.MethodTextDocumentDiagnostic, protocol.MethodWorkspaceDiagnostic,
		protocol.MethodTextDocumentCodeLens, protocol.MethodTextDocumentInlayHint, protocol.MethodWorkspaceExecuteCommand:
		return true
	}
	return strings.Contains(method, "/did")
}

func (s *server) cancelRequest(raw jsonrpc2.RawMessage) error {
	var params protocol.CancelParams
	if err := protocol.Unmarshal(raw, &params); err != nil {
		return err
	}
	var id jsonrpc2.ID
	switch given := params.ID.(type) {
	case protocol.Integer:
		id = jsonrpc2.NewNumberID(int64(given))
	case protocol.String:
		id = jsonrpc2.NewStringID(string(given))
	}
	value, _ := s.cancels.Load(id)
	if cancel, ok := value.(context.CancelFunc); ok {
		cancel()
	}
	return nil
}

type viewKey struct{}

// requestView gives the view as it was when a request arrived.
func requestView(ctx context.Context) *view {
	arrived, _ := ctx.Value(viewKey{}).(*view)
	return arrived
}
