package check

import (
	"context"
	"errors"
	"sync"
)

// SettleFixes runs the trials of the findings' fixes. Check does so itself, unless the request defers them.
func (r *Result) SettleFixes(ctx context.Context) error {
	const atOnce = 4 // Each trial holds a whole run in memory.
	errs, turns := make([]error, len(r.Findings)), make(chan struct{}, atOnce)
	var trials sync.WaitGroup
	for i := range r.Findings {
		if r.Findings[i].Trial != nil {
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
