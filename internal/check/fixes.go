package check

import (
	"context"
	"errors"
	"sync"

	"gradvet/internal/finding"
)

// SettleFixes runs the trials of the findings' fixes. Check does so itself, unless the request defers them.
func (r *Result) SettleFixes(ctx context.Context) error {
	return r.settle(ctx, func(finding.Trial) bool { return true })
}

// SettleCheapFixes leaves out the trials that would take several times as long as the analysis of a large program.
func (r *Result) SettleCheapFixes(ctx context.Context) error {
	return r.settle(ctx, func(trial finding.Trial) bool { return !trial.IsCostly() })
}

func (r *Result) settle(ctx context.Context, wanted func(finding.Trial) bool) error {
	const atOnce = 4 // Each trial holds a whole run in memory.
	errs, turns := make([]error, len(r.Findings)), make(chan struct{}, atOnce)
	var trials sync.WaitGroup
	for i := range r.Findings {
		if trial := r.Findings[i].Trial; trial != nil && wanted(trial) {
			turns <- struct{}{}
			trials.Go(func() {
				errs[i] = r.Findings[i].SettleFixes(ctx)
				<-turns
			})
		}
	}
	trials.Wait()
	return errors.Join(errs...)
}
