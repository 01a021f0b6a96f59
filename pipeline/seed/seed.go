// Package seed derives every random stream from the master seed and a name,
// so that adding a stream leaves the draws of all others unchanged.
package seed

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// Derive returns the seed of the stream with the given name. Journals depend
// on its values: it must never change.
func Derive(master int64, name ...string) int64 {
	text := binary.BigEndian.AppendUint64(make([]byte, 0, 128), uint64(master))
	for _, part := range name {
		// The length keeps ("ab", "c") apart from ("a", "bc").
		text = binary.BigEndian.AppendUint32(text, uint32(len(part)))
		text = append(text, part...)
	}
	sum := sha256.Sum256(text)
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// Stream returns the generator with the given name.
func Stream(master int64, name ...string) *rand.Rand {
	s := uint64(Derive(master, name...))
	return rand.New(rand.NewPCG(s, ^s))
}

// Normals returns a function that gives each name its own standard normal draw, for planted effects.
func Normals(master int64) func(name ...string) float64 {
	return func(name ...string) float64 { return Stream(master, name...).NormFloat64() }
}
