package lsp

import (
	"context"
	"errors"
	"maps"
	"slices"

	"gradvet/internal/check"
)

// analyst checks each view that the schedule hands it. Only its own goroutine uses it.
type analyst struct {
	server    *server
	publisher publisher
	progress  *progress

	// checkers and latest are by scope. A scope's latest report stands until there is one on a newer view.
	checkers map[string]*check.Checker
	latest   map[string]*report
}

func newAnalyst(s *server) *analyst {
	return &analyst{server: s, publisher: newPublisher(s), checkers: map[string]*check.Checker{}, latest: map[string]*report{}}
}

func (a *analyst) run(ctx context.Context) {
	for {
		latest, unedited := a.server.schedule.next(ctx)
		if latest == nil {
			return
		}
		if done := a.analyse(ctx, unedited, latest); done != nil {
			a.progress.end()
			a.progress = nil
			go a.server.prepareHovers(done)
		}
	}
}

// analyse first brings the edited code of each scope up to date, and then all the rest. It announces
// each step as it is done, and returns the last report, or nil if unedited ends before that.
func (a *analyst) analyse(ctx, unedited context.Context, v *view) (done *report) {
	scopes := v.scopes()
	maps.DeleteFunc(a.checkers, func(folder string, _ *check.Checker) bool { return scopes[folder] == nil })
	maps.DeleteFunc(a.latest, func(folder string, _ *report) bool { return scopes[folder] == nil })
	order := slices.Sorted(maps.Keys(scopes))
	if i := slices.Index(order, v.scopeOf(v.focus)); i > 0 {
		order[0], order[i] = order[i], order[0]
	}
	announce := func() bool {
		done = combine(newReport(unedited, v, &a.server.peer), order, a.latest)
		return a.announce(ctx, done)
	}
	for _, provisional := range []bool{true, false} {
		// The next keystroke would cancel the full analysis, so it waits for a pause.
		if !provisional && done != nil && !done.isFinal() && !a.server.schedule.rest(unedited, a.server.options.Rest) {
			return nil
		}
		for _, folder := range order {
			if provisional || !a.latest[folder].isFinal() {
				part := a.check(ctx, newReport(unedited, v, &a.server.peer), folder, check.Request{Paths: scopes[folder], Provisional: provisional})
				if unedited.Err() != nil {
					return nil
				}
				if a.latest[folder] = part; !announce() {
					return nil
				}
			}
		}
	}
	if done == nil && !announce() {
		return nil
	}
	return done
}

// announce hands a report to the client and to the requests that wait for it. It fails if an edit comes first.
func (a *analyst) announce(ctx context.Context, done *report) bool {
	if a.server.peer.Extras && a.publisher.wouldFlicker(done) {
		a.server.schedule.finish(done)
		if !sleep(done.unedited, a.server.options.Hold) {
			return false
		}
	}
	// Publishing first means that the answer to a request follows the diagnostics that it is about.
	a.publisher.publish(ctx, done)
	a.server.schedule.finish(done)
	return true
}

// check fills in the report on one scope. It is incomplete if an edit outdates it.
func (a *analyst) check(ctx context.Context, part *report, folder string, request check.Request) *report {
	if a.checkers[folder] == nil && a.progress == nil {
		a.progress = a.server.startProgress(ctx, part.view.revision)
	}
	request.Progress, request.DeferFixes = a.progress.update, true
	request.Overrides.Speculative, request.Environment = part.peer.Speculative, part.peer.Environments[folder]
	err := a.withChecker(folder, func(checker *check.Checker) error {
		result, err := checker.Check(part.unedited, part.view.snapshot, request)
		if err == nil {
			part.add(folder, result, func(rule string) rulePage { return a.server.pages.of(checker.Rule(rule)) })
		}
		return err
	})
	if err != nil {
		part.addFailure(folder, err)
	}
	return part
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
