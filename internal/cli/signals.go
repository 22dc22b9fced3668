package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// uninterrupted holds back the signals that end a program until write is done, so that
// no temporary or half-written file stays behind. A signal that came then takes its course.
func uninterrupted(write func() error) error {
	received := make(chan os.Signal, 1)
	for _, ending := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(ending) {
			signal.Notify(received, ending)
		}
	}
	err := write()
	if signal.Stop(received); len(received) == 0 {
		return err
	}
	ending := <-received
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(ending) == nil {
		time.Sleep(time.Second) // Another thread may be the one to get it.
	}
	return fmt.Errorf("stopped by a signal: %v", ending)
}
