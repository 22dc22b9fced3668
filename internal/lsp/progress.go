package lsp

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"
)

const progressInterval = 200 * time.Millisecond

// progress shows how far a first analysis has come, without ever making it wait for the client. A nil one shows nothing.
type progress struct {
	percent atomic.Int64
	ended   chan struct{}
}

func (s *server) startProgress(ctx context.Context, id int) *progress {
	if !s.peer.showsProgress {
		return nil
	}
	p := &progress{ended: make(chan struct{})}
	go p.show(ctx, s.client, protocol.String(fmt.Sprintf("gradvet-%d", id)))
	return p
}

func (p *progress) update(done, total int) {
	if p != nil && total > 0 {
		p.percent.Store(int64(100 * done / total))
	}
}

func (p *progress) end() {
	if p != nil {
		close(p.ended)
	}
}

func (p *progress) show(ctx context.Context, client protocol.Client, token protocol.ProgressToken) {
	if client.WorkDoneProgressCreate(ctx, &protocol.WorkDoneProgressCreateParams{Token: token}) != nil {
		return
	}
	send := func(value any) {
		_ = client.Progress(ctx, &protocol.ProgressParams{Token: token, Value: encode(value)})
	}
	var shown uint32
	send(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: "gradvet", Message: new("analysing"), Percentage: &shown})
	for {
		select {
		case <-time.After(progressInterval):
			// An edit restarts the count, but the percentage must not fall.
			if percent := uint32(p.percent.Load()); percent > shown {
				shown = percent
				send(&protocol.WorkDoneProgressReport{Kind: "report", Percentage: &shown})
			}
		case <-p.ended:
			send(&protocol.WorkDoneProgressEnd{Kind: "end"})
			return
		case <-ctx.Done():
			return
		}
	}
}
