package cli

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	memoryLimit = 768 << 20
	// A fixed limit would leave a larger heap no room, and the collector no rest.
	leastRoom = 1.3
)

var memoryLimited sync.Once

// limitMemory keeps garbage from doubling what a large study needs.
// It has the collector hold the process to 768 MiB from now on, or to 1.3 times
// what is in use if that is more. GOMEMLIMIT overrules it.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetMemoryLimit(memoryLimit)
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for range time.Tick(time.Second) {
			metrics.Read(live)
			debug.SetMemoryLimit(max(memoryLimit, int64(leastRoom*float64(live[0].Value.Uint64()))))
		}
	}()
}
