package lsp

import (
	"context"
	"errors"
	"io"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// newConn avoids protocol.NewServer, which handles edits out of order and hangs up at any bad message.
// It calls end as soon as a pipe breaks, whereas the connection's Done waits for running requests.
func newConn(in io.Reader, out io.Writer, end func(error)) jsonrpc2.Conn {
	return jsonrpc2.NewConn(tolerantStream{jsonrpc2.NewStream(pipes{in, out}), end}, jsonrpc2.WithCodec(codec{}))
}

// pipes leaves closing to the owner of its two ends.
type pipes struct {
	io.Reader
	io.Writer
}

func (pipes) Close() error { return nil }

// tolerantStream answers a malformed message with an error, and reads on.
type tolerantStream struct {
	jsonrpc2.Stream
	end func(error)
}

func (s tolerantStream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for badHeaders := 0; ; {
		message, size, err := s.Stream.Read(ctx)
		switch {
		case errors.Is(err, jsonrpc2.ErrParse), errors.Is(err, jsonrpc2.ErrInvalidRequest):
			badHeaders = 0
		case errors.Is(err, jsonrpc2.ErrInvalidHeader) && badHeaders == 0:
			// An empty body leaves the stream in step. A second bad header shows that it is not.
			badHeaders++
			err = jsonrpc2.ErrParse
		case err != nil:
			s.end(err)
			return nil, 0, err
		default:
			return message, size, nil
		}
		_, _ = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err))
	}
}

func (s tolerantStream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	size, err := s.Stream.Write(ctx, message)
	if err != nil && ctx.Err() == nil {
		s.end(err)
	}
	return size, err
}

// codec knows the protocol's union types; the package's own is not exported.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error) {
	if raw, ok := value.(jsonrpc2.RawMessage); ok {
		return raw, nil
	}
	return protocol.Marshal(value)
}

func (codec) Unmarshal(data []byte, into any) error {
	if raw, ok := into.(*jsonrpc2.RawMessage); ok {
		*raw = slices.Clone(data)
		return nil
	}
	return protocol.Unmarshal(data, into)
}

// encode fills a field that the protocol types as "any". Its own structures always encode.
func encode(value any) protocol.LSPAny {
	raw, _ := protocol.Marshal(value)
	return raw
}
