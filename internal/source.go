// Package internal only carries the source of its packages.
package internal

import "embed"

// Source is their code, without dev, which is no part of the program. Its hash is part of what makes outputs stale.
//
//go:embed engine progress yamlstudy ingest generate analyze render review secret
var Source embed.FS
