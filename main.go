// Trolley runs experiments on the moral behaviour of language models, and turns
// the replies into figures and tables.
package main

import (
	"embed"
	"os"

	"trolley/pipeline/cli"
	"trolley/pipeline/study"
	"trolley/stages/deliberation"
	"trolley/stages/equilibrium"
	"trolley/stages/forum"
	"trolley/stages/pain"
	"trolley/stages/uncertainty"
)

var studies = []study.Study{
	deliberation.Study,
	equilibrium.Study,
	pain.Study,
	uncertainty.Study,
	forum.Study,
}

//go:embed params.yaml data/raw/*/prompts data/raw/*/variants data/raw/*/*.csv data/raw/*/*.py
var starter embed.FS

// The five studies bring their own source. The folder is here for a study that does not.
//
//go:embed main.go stages
var code embed.FS

func main() {
	program := cli.Program{Studies: studies, Starter: starter, Code: code}
	os.Exit(program.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
