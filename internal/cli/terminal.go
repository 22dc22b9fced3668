package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"gradvet/internal/config"
	"gradvet/internal/report"
)

// colorChoice is the value of --color.
type colorChoice string

var colorChoices = []string{"auto", "always", "never"}

func (c *colorChoice) String() string { return cmp.Or(string(*c), "auto") }
func (c *colorChoice) Type() string   { return "WHEN" }

func (c *colorChoice) Set(value string) error {
	*c = colorChoice(value)
	return config.CheckName("choice", value, colorChoices)
}

func (a *app) palette(stream io.Writer) report.Palette {
	forced := func(name string) bool { return os.Getenv(name) != "" && os.Getenv(name) != "0" }
	switch {
	case a.color.String() != "auto":
		return a.color == "always"
	case os.Getenv("NO_COLOR") != "":
		return false
	case forced("FORCE_COLOR") || forced("CLICOLOR_FORCE"):
		return true
	}
	return report.Palette(os.Getenv("CLICOLOR") != "0" && takesEscapes(stream))
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func takesEscapes(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && isTerminal(file) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// progress keeps one line up to date once a run has lasted for a while.
type progress struct {
	done, total   atomic.Int64
	stop, stopped chan struct{}
}

func startProgress(out io.Writer, delay time.Duration) *progress {
	p := &progress{stop: make(chan struct{}), stopped: make(chan struct{})}
	go func() {
		defer close(p.stopped)
		for shown := false; ; shown, delay = true, progressInterval {
			select {
			case <-time.After(delay):
				_, _ = io.WriteString(out, clearLine+p.line())
			case <-p.stop:
				if shown {
					_, _ = io.WriteString(out, clearLine)
				}
				return
			}
		}
	}()
	return p
}

func (p *progress) line() string {
	if total := p.total.Load(); total > 0 {
		return fmt.Sprintf("Analysing: %d of %d entry points", p.done.Load(), total)
	}
	return "Reading the project"
}

func (p *progress) update(done, total int) {
	p.done.Store(int64(done))
	p.total.Store(int64(total))
}

// finish returns once the line is gone.
func (p *progress) finish() {
	close(p.stop)
	<-p.stopped
}
