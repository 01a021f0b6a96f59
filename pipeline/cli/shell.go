package cli

import (
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"trolley/internal/engine/frozen"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// fitShell adds --version, completion and examples to the finished tree of commands.
func (a *app) fitShell(root *cobra.Command) {
	root.Version = "unknown"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		root.Version = build.Main.Version
	}
	root.SetVersionTemplate(fmt.Sprintf("trolley {{.Version}}, built with %s for %s/%s\n", runtime.Version(), runtime.GOOS, runtime.GOARCH))

	// These fail only for an unknown flag.
	_ = root.MarkPersistentFlagDirname("directory")
	_ = root.RegisterFlagCompletionFunc("preset", a.completePresets)
	_ = root.RegisterFlagCompletionFunc("variant", a.completeVariants)
	for _, flag := range []string{"model", "judge", "set"} {
		_ = root.RegisterFlagCompletionFunc(flag, cobra.NoFileCompletions)
	}
	for _, c := range root.Commands() {
		_, usage, _ := strings.Cut(c.Use, " ")
		if c.ValidArgsFunction == nil && c.ValidArgs == nil && strings.HasPrefix(strings.TrimPrefix(usage, "["), "STUDY") {
			c.ValidArgsFunction = a.completeStudies(usage)
		}
	}
	root.InitDefaultCompletionCmd()
	root.Example = "  trolley init my-replication\n  trolley -C my-replication run"
	addExamples(root)
}

// addExamples gives a command without an example the first example of each of its subcommands.
func addExamples(c *cobra.Command) {
	var examples []string
	for _, child := range c.Commands() {
		if c.Name() == "completion" {
			child.Example = "  " + loadCompletion[child.Name()]
		}
		addExamples(child)
		first, _, _ := strings.Cut(child.Example, "\n")
		examples = append(examples, first)
	}
	if c.Example == "" {
		c.Example = strings.Join(examples, "\n")
	}
}

var loadCompletion = map[string]string{
	"bash":       "source <(trolley completion bash)",
	"zsh":        "source <(trolley completion zsh)",
	"fish":       "trolley completion fish | source",
	"powershell": "trolley completion powershell | Out-String | Invoke-Expression",
}

// completeStudies follows a command's usage, such as "[STUDY…]", "STUDY FILE…" or "STUDY/TABLE".
func (a *app) completeStudies(usage string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		switch {
		case len(args) > 0 && strings.Contains(usage, "FILE"):
			return nil, cobra.ShellCompDirectiveDefault
		case len(args) > 0 && !strings.HasPrefix(usage, "[STUDY…"):
			return nil, cobra.ShellCompDirectiveNoFileComp
		case strings.HasPrefix(usage, "STUDY/"):
			return startingWith(typed, a.tableNames()), cobra.ShellCompDirectiveDefault // a path to an output will do too
		}
		return startingWith(typed, a.studyNames()), cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) tableNames() (names []string) {
	files, _ := a.dir.List(workspace.Tables) // without any, there is nothing to offer
	for _, file := range files {
		if name, ok := strings.CutSuffix(strings.TrimPrefix(file, workspace.Tables+"/"), ".csv"); ok && strings.Count(name, "/") == 1 {
			names = append(names, name)
		}
	}
	return names
}

// overlays returns the presets and variants of params.yaml. A file that is absent or broken has none; running the command says why.
func (a *app) overlays() (file struct{ Presets, Variants map[string]any }) {
	data, _ := params.ReadFile(a.dir.Path(workspace.ParamsFile))
	text, _ := words.Decode(data)
	_ = yaml.Unmarshal([]byte(text), &file)
	return file
}

func (a *app) completePresets(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return startingWith(typed, slices.Sorted(maps.Keys(a.overlays().Presets))), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeVariants(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	names := append(slices.Sorted(maps.Keys(a.overlays().Variants)), frozen.Names(a.dir)...)
	return startingWith(typed, names), cobra.ShellCompDirectiveNoFileComp
}

func startingWith(typed string, names []string) []string {
	return lists.Filter(names, func(name string) bool { return strings.HasPrefix(name, typed) })
}
