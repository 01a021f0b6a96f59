package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"trolley/internal/engine"
	"trolley/internal/engine/frozen"
	"trolley/internal/review/audit"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

func (a *app) freezeCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "freeze NAME [STUDY…]",
		Short:   "Keep the parameters, prompts and stimuli as a plan, with a preregistration; calls no model",
		Example: "  trolley freeze first-plan deliberation --preset paper --model ollama/llama3.2",
		Args:    arguments(1, -1),
		RunE:    func(c *cobra.Command, args []string) error { return a.freeze(c, workspace.Frozen(args[0]), args[1:]) },
	}
	a.missingFlag(c)
	return c
}

func (a *app) freeze(c *cobra.Command, name workspace.Frozen, names []string) error {
	r, err := a.load()
	if err != nil {
		return err
	}
	if err := a.checkPlanName(name, r.Params); err != nil {
		return err
	}
	if r.Frozen != "" {
		return fmt.Errorf("%s is frozen already; leave out --variant", r.Frozen)
	}
	studies, err := a.chooseInVariant(names, r.Params)
	if len(studies) == 0 {
		return cmp.Or(err, errors.New("there is no study to freeze"))
	}
	plan := &frozen.Plan{Name: name, Time: time.Now().UTC().Format(time.RFC3339), Version: c.Root().Version}
	for _, s := range studies {
		if err := study.SupplyRestate(r.Dir, s.Name); err != nil { // so that the plan keeps a copy
			return err
		}
		planned, err := r.Freeze(c.Context(), s.ForEngine())
		if err != nil {
			return err
		}
		plan.Studies = append(plan.Studies, planned)
	}
	parameters, err := r.Params.Freeze(namesOf(studies))
	if err != nil {
		return err
	}
	hash, err := plan.Write(r.Dir, parameters)
	if err != nil {
		return err
	}
	for _, s := range plan.Studies {
		fmt.Fprintf(c.OutOrStdout(), "%s: %s\n", s.Name, s.Foreknowledge())
	}
	fmt.Fprintf(c.OutOrStdout(), "%s  %s\n", hash, name.Manifest())
	a.log.Printf("wrote %s; only an outside deposit of its folder, such as on OSF, proves the date", name.Preregistration())
	// Outputs that exist already now have a plan to be held against.
	for _, outputs := range a.allRuns() {
		if auditor := (audit.Auditor{Dir: r.Dir, Outputs: outputs}); slices.ContainsFunc(a.studies(), auditor.HasOutputs) {
			err = errors.Join(err, engine.WriteJoint(r.Dir, outputs))
		}
	}
	return err
}

// checkPlanName keeps the name free for running the plan as a variant.
func (a *app) checkPlanName(name workspace.Frozen, p *params.Params) error {
	if err := cmp.Or(workspace.CheckRunName(string(name)), frozen.CheckFree(a.dir, name)); err != nil {
		return err
	}
	switch {
	case name == workspace.MainRun, slices.Contains(variantNames(p), string(name)):
		return fmt.Errorf("%s names a run already, and a plan can be run under its own name; choose another", name)
	case slices.Contains(a.studyNames(), string(name)):
		return fmt.Errorf("%s is a study; name the plan first, as in `trolley freeze first-plan %[1]s`", name)
	}
	return nil
}

// thaw returns a frozen plan's parameters, with the cap and the limits of today's.
func (a *app) thaw(name workspace.Frozen, today *params.Params, overrides params.Overrides) (*params.Params, error) {
	if slices.Contains(variantNames(today), string(name)) {
		return nil, fmt.Errorf("%s names both a frozen plan and a variant in %s; rename the variant", name, workspace.ParamsFile)
	}
	plan, err := frozen.Read(a.dir, name)
	if err != nil {
		return nil, err
	}
	problems, err := plan.Altered(a.dir)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, file := range slices.Sorted(maps.Keys(problems)) {
		lines = append(lines, file+" "+problems[file])
	}
	if len(lines) > 0 {
		return nil, fmt.Errorf("the plan %s is not as it was frozen; restore its folder:\n  %s", name, strings.Join(lines, "\n  "))
	}
	data, err := a.dir.Read(name.Params())
	if err != nil {
		return nil, err
	}
	p, err := today.Thaw(a.dir.Path(name.Params()), data, a.sections(), overrides)
	if err != nil {
		return nil, err
	}
	p.ModelsNamed = p.ModelsNamed || plan.ModelsNamed()
	studies := lists.Map(plan.Studies, func(s frozen.Study) string { return s.Name })
	p.Variants = []params.Variant{{Name: string(name), Studies: studies}}
	return p, nil
}
