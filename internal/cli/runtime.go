package cli

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"sync"
)

// A run that soon ends collects garbage rarely, until its memory nears the limit.
const (
	oneShotGCPercent   = 250
	oneShotMemoryLimit = 400 << 20
	usualHeap          = 192 << 20
)

var tuneForOneShot = sync.OnceFunc(func() {
	if os.Getenv("GRADVET_HEAP_PROFILE") == "" {
		runtime.MemProfileRate = 0
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(oneShotGCPercent)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(oneShotMemoryLimit)
		preferHugePages(usualHeap)
	}
})

// profiled runs work, and writes the profiles that GRADVET_CPU_PROFILE and GRADVET_HEAP_PROFILE name.
func profiled(work func() error) (err error) {
	if path := os.Getenv("GRADVET_CPU_PROFILE"); path != "" {
		file, openErr := os.Create(path)
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if err := work(); err != nil {
		return err
	}
	if path := os.Getenv("GRADVET_HEAP_PROFILE"); path != "" {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		runtime.GC()
		return errors.Join(pprof.WriteHeapProfile(file), file.Close())
	}
	return nil
}
