package trace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// A Call is a journal's record, with the file and line that hold it.
type Call struct {
	*journal.Record
	File string `json:"file"`
	Line int    `json:"line"`
}

var keyPrefix = words.LazyPattern(`^[0-9a-f]{6,32}$`)

// FindCall returns the call whose key starts with prefix.
func FindCall(dir workspace.Dir, studies []string, prefix string) (*Call, error) {
	prefix = strings.ToLower(prefix)
	if !keyPrefix().MatchString(prefix) {
		return nil, fmt.Errorf("%q is not a call's key; give at least the first 6 characters of one that `trolley explain` lists", prefix)
	}
	var folders []string
	for _, study := range studies {
		folders = append(folders, lists.Map(workspace.Outputs{}.Of(study).Journals(), dir.Path)...)
		for _, variant := range dir.Folders(workspace.Variants) {
			folders = append(folders, dir.Path(workspace.OutputsOf(variant).Of(study).Journal()))
		}
	}
	found, err := journal.Select(func(key string) bool { return strings.HasPrefix(key, prefix) }, folders...)
	if err != nil {
		return nil, err
	}
	defer found.Close()
	switch keys := found.Keys(); len(keys) {
	case 0:
		return nil, fmt.Errorf("no journal in this workspace has an intact call %s; check the key and -C, or run `trolley verify`", prefix)
	case 1:
		record, place, err := found.Record(keys[0])
		if relative, err := filepath.Rel(dir.Path("."), place.File); err == nil {
			place.File = filepath.ToSlash(relative)
		}
		return &Call{record, place.File, place.Line}, err
	default:
		return nil, fmt.Errorf("several calls start with %s; give more of one: %s", prefix, choices(keys))
	}
}

// Text lays the call out as a conversation, for a terminal.
func (c *Call) Text() string {
	p := new(page)
	request, reply := c.Request, c.Reply
	sampling, _ := json.Marshal(request.Sampling) // plain values
	p.field("Call", fmt.Sprintf("%s in %s:%d", c.Key, c.File, c.Line))
	p.field("Place", fmt.Sprintf("%s, step %s, attempt %d; %s", c.Study, c.Step, c.Attempt, c.At))
	p.field("Model", fmt.Sprintf("%s/%s %s %s", request.Provider, request.Model, reply.Version, sampling))
	if request.Provider == "sim" {
		p.field("Source", "Simulated, not a real model")
	} else if c.Reply.Tier == llm.BatchTier {
		p.field("Time", c.Time.UTC().Format(time.RFC3339)+", when its batch was collected")
	} else {
		p.field("Time", fmt.Sprintf("%s, in %d ms", c.Time.UTC().Format(time.RFC3339), c.LatencyMS))
	}
	p.field("Schema", string(request.Schema))
	// Each line starts with a bar, so that no text can be mistaken for a heading.
	quote := func(heading, text string) {
		p.linef("\n%s\n│ %s", heading, strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\n│ "))
	}
	for _, m := range request.Messages {
		quote(m.Role, m.Content)
	}
	for _, text := range request.Embed {
		quote("to embed", text)
	}
	if reply.Reasoning != "" {
		quote("reasoning", reply.Reasoning)
	}
	quote("reply", reply.Text)
	p.linef("")
	p.field("Ending", fmt.Sprintf("%s (%s); %d tokens in, %d out", reply.Ending, reply.Finish, reply.Usage.Input, reply.Usage.Output))
	p.field("Read", cmp.Or(string(c.Read.Value), "nothing"))
	p.field("Cause", strings.TrimSuffix(c.Read.Cause+": "+c.Read.Detail, ": "))
	p.field("Void", c.Void)
	return words.Printable(p.String())
}
