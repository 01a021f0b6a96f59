package backend

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trolley/internal/lists"
	"trolley/internal/provider"
	"trolley/pipeline/journal"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// A model's name may be an alias, which its provider moves to a new version. A
// reply of the journal's first version has the call's plain key. A reply of any
// other has a key with that version in it, so each is kept, and none is mixed in unasked.

// identifyAs gives a call the key that has a version in it, or for "" its plain key.
func (c *Call) identifyAs(version string) error {
	c.Request.Version = version
	return c.Record.Identify(c.MasterSeed)
}

// ofAcceptedVersion takes what a call's plain key found, and returns a reply that the model's entry accepts.
func (j *Journal) ofAcceptedVersion(c *Call, plain journal.Outcome, found bool) (journal.Outcome, bool, error) {
	known, accepted := j.Versions(c.Model.Provider, c.Model.Model), c.Model.Versions
	if len(accepted) == 0 && len(known) < 2 {
		return plain, found, nil
	}
	if len(accepted) == 0 {
		accepted = known[:1]
	}
	if found && (plain.Reply.Version == "" || slices.Contains(accepted, plain.Reply.Version)) {
		return plain, true, nil
	}
	if found && len(c.Model.Versions) == 0 { // the journals of two machines were merged
		return plain, true, ofModel(c.Model, undecided(known))
	}
	for _, version := range accepted {
		if err := c.identifyAs(version); err != nil {
			return plain, false, err
		}
		if outcome, found, err := j.FindAnswer(c.Key); found {
			return outcome, true, err
		}
	}
	return plain, false, c.identifyAs("")
}

// versionsAnywhere returns those of a model's replies in all studies.
func (j *Journal) versionsAnywhere(m params.Model) []string {
	elsewhere, read := j.elsewhere.Load(m.ID())
	if !read {
		var all []string
		for _, folder := range j.Others {
			versions, _ := journal.Versions(folder, m.Provider, m.Model) // damage there is for that study to report
			all = withVersions(all, versions)
		}
		elsewhere, _ = j.elsewhere.LoadOrStore(m.ID(), all)
	}
	return withVersions(elsewhere.([]string), j.Versions(m.Provider, m.Model))
}

func withVersions(known, more []string) []string {
	all := slices.Clone(known)
	for _, version := range more {
		lists.Include(&all, version)
	}
	return all
}

// nameToAsk returns the name under which a model is asked: its own, or a pinned version's
// once the alias has left that. It is an error if the entry has yet to choose among versions.
func (j *Journal) nameToAsk(m params.Model) (string, error) {
	known := j.versionsAnywhere(m)
	switch {
	case len(m.Versions) == 0 && len(known) > 1:
		return "", undecided(known)
	case len(m.Versions) > 0 && len(known) > 0 && !slices.Contains(m.Versions, known[len(known)-1]) && provider.NamesVersions(m.Provider):
		return m.Versions[len(m.Versions)-1], nil
	}
	return m.Model, nil
}

// admitVersion gives a new reply its key. If the entry does not accept its version, it returns why as unwanted.
func (j *Journal) admitVersion(c *Call) (unwanted, err error) {
	m, version := c.Model, c.Reply.Version
	if version == "" {
		return nil, nil
	}
	known := withVersions(j.versionsAnywhere(m), []string{version})
	switch {
	case len(m.Versions) == 0 && len(known) > 1:
		unwanted = undecided(known)
	case len(m.Versions) > 0 && !slices.Contains(m.Versions, version):
		unwanted = fmt.Errorf("the server answered as %q, which is not among the versions in its entry; that reply is kept, unused. "+
			"Add it to them, or have the server go back%s", version,
			words.Either(provider.NamesVersions(m.Provider), "; the same command will ask for the pinned version by its name", ""))
	}
	_, taken, err := j.FindAnswer(c.Key) // by a reply of a version that the entry does not accept
	if first := j.Version(m.Provider, m.Model); err == nil && first != "" && (first != version || taken) {
		err = c.identifyAs(version)
	}
	return unwanted, err
}

func undecided(versions []string) error {
	quoted := lists.Map(versions, strconv.Quote)
	return fmt.Errorf("this workspace has its replies in the versions %s, which are not mixed unasked; all are kept. In its entry in %s, either\n"+
		"  pin one:              versions: [%s]\n"+
		"  take another as new:  a second entry, with a name of its own and versions: [%s]\n"+
		"  or accept them all:   versions: [%s], which the outputs then state",
		words.List(quoted), workspace.ParamsFile, quoted[0], quoted[len(quoted)-1], strings.Join(quoted, ", "))
}
