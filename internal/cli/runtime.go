package cli

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"runtime/pprof"
	"sync"
)

// A run that soon ends collects garbage rarely, until its memory nears the limit.
const (
	oneShotGCPercent   = 600
	oneShotMemoryLimit = 400 << 20
	// limitPerLiveByte keeps the limit clear of a large project's live data, near which the collector would never rest.
	limitPerLiveByte = 3
)

// The server stays beside an editor all day, so it keeps nearer to its live data.
const (
	serverGCPercent        = 250
	serverMemoryLimit      = 350 << 20
	serverLimitPerLiveByte = 1.4
)

var tuneForOneShot = sync.OnceFunc(func() {
	if tuneCollector(oneShotGCPercent, memoryLimit{oneShotMemoryLimit, limitPerLiveByte}) {
		preferHugePages(oneShotMemoryLimit)
	}
})

var tuneForServer = sync.OnceFunc(func() {
	tuneCollector(serverGCPercent, memoryLimit{serverMemoryLimit, serverLimitPerLiveByte})
})

// tuneCollector leaves alone what the environment sets.
func tuneCollector(gcPercent int, limit memoryLimit) (isLimited bool) {
	if os.Getenv("GRADVET_HEAP_PROFILE") == "" {
		runtime.MemProfileRate = 0
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if isLimited = os.Getenv("GOMEMLIMIT") == ""; isLimited {
		limit.fit()
	}
	return isLimited
}

type memoryLimit struct {
	least       int64
	perLiveByte float64
}

// fit sets the limit now, and again after each collection.
func (l memoryLimit) fit() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(l.least, int64(l.perLiveByte*float64(live[0].Value.Uint64()))))
	runtime.AddCleanup(new(*byte), memoryLimit.fit, l)
}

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
