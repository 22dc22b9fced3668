package lsp

import (
	"context"
	"sync"
	"time"
)

// schedule holds the latest view and the latest report, and decides when the analyst works.
type schedule struct {
	debounce time.Duration

	mu   sync.Mutex
	view *view
	// target is the view to analyse: the latest, unless that has edits which wait for a save.
	target *view
	report *report
	// unedited ends at the next edit, which makes all work on the view useless.
	unedited context.Context
	outdate  context.CancelFunc
	due      time.Time
	// awaited says that a request waits for more than the latest report.
	awaited, closed bool
	// changed is closed and replaced at each change of the fields above.
	changed chan struct{}
}

func newSchedule(first *view, debounce time.Duration) *schedule {
	s := &schedule{debounce: debounce, view: first, target: first, report: &report{places: places{view: &view{}}}, changed: make(chan struct{})}
	s.unedited, s.outdate = context.WithCancel(context.Background())
	return s
}

func (s *schedule) announce() {
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *schedule) current() *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view
}

// edit replaces the view by a changed copy and cancels older work, unless the change fails.
func (s *schedule) edit(change func(*view) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.view.successor()
	if err := change(next); err != nil {
		return err
	}
	s.outdate()
	s.unedited, s.outdate = context.WithCancel(context.Background())
	s.view, s.target, s.due = next, next, time.Now().Add(s.debounce)
	s.announce()
	return nil
}

// draft is edit for a change that is not to be analysed before the next edit.
func (s *schedule) draft(change func(*view) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.view.successor()
	err := change(next)
	if err == nil {
		s.view = next
	}
	return err
}

// refresh looks at the disk anew. It neither cancels nor puts off work, which a job that keeps writing files would starve.
func (s *schedule) refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.view == s.report.view {
		s.due = time.Now().Add(s.debounce)
	}
	hasDraft := s.view != s.target
	s.view = s.view.successor()
	if s.view.snapshot = s.view.snapshot.Refreshed(); !hasDraft {
		s.target = s.view
	}
	s.announce()
}

// next waits until a view without a report is due, and gives the context for work on it. It gives nil once ctx ends.
func (s *schedule) next(ctx context.Context) (*view, context.Context) {
	for ctx.Err() == nil {
		s.mu.Lock()
		latest, unedited, changed := s.target, s.unedited, s.changed
		wanted, wait := latest != s.report.view && !s.closed, time.Until(s.due)
		s.mu.Unlock()
		var due <-chan time.Time
		if wanted {
			if wait <= 0 {
				return latest, unedited
			}
			due = time.After(wait)
		}
		select {
		case <-due:
		case <-changed:
		case <-ctx.Done():
		}
	}
	return nil, nil
}

func (s *schedule) finish(done *report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report, s.awaited = done, false
	s.announce()
}

// rest waits for a pause in the typing, or until a request wants more. It fails if unedited ends first.
func (s *schedule) rest(unedited context.Context, pause time.Duration) bool {
	for over := time.After(pause); ; {
		s.mu.Lock()
		awaited, changed := s.awaited, s.changed
		s.mu.Unlock()
		if awaited {
			return unedited.Err() == nil
		}
		select {
		case <-changed:
		case <-over:
			return true
		case <-unedited.Done():
			return false
		}
	}
}

// await gives a report, on a view or on a later one, that is enough. It cuts the debounce short, since someone is waiting.
func (s *schedule) await(ctx context.Context, wanted *view, isEnough func(*report) bool) (*report, error) {
	for {
		s.mu.Lock()
		latest, closed := s.report, s.closed
		ready := latest.view.revision >= min(wanted.revision, s.target.revision) && isEnough(latest)
		if !ready && (!s.due.IsZero() || !s.awaited) {
			s.due, s.awaited = time.Time{}, true
			s.announce()
		}
		changed := s.changed
		s.mu.Unlock()
		switch {
		case ready:
			return latest, nil
		case closed:
			return nil, context.Canceled
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// close cancels the work and whoever waits for it.
func (s *schedule) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.outdate()
	s.announce()
}
