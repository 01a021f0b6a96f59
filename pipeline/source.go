package pipeline

import "embed"

// Source is the code of these packages. Its hash is part of what makes outputs stale, in any program that is built on them.
//
//go:embed *
var Source embed.FS
