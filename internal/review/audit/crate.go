package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"trolley/internal/engine/stage"
	"trolley/internal/review/trace"
	"trolley/pipeline/lineage"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

const (
	crateFile    = "ro-crate-metadata.json"
	crateVersion = "https://w3id.org/ro/crate/1.1"
	processRun   = "https://w3id.org/ro/wfrun/process/0.5"
)

// A fixed table, since the system's differs between machines.
var mediaTypes = map[string]string{
	".csv": "text/csv", ".json": "application/json", ".jsonl": "application/jsonl", ".yaml": "application/yaml", ".zst": "application/zstd",
	".parquet": "application/vnd.apache.parquet", ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	".svg": "image/svg+xml", ".png": "image/png", ".pdf": "application/pdf", ".tex": "application/x-tex",
	".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".tmpl": "text/plain", ".txt": "text/plain",
	".md": "text/markdown",
}

type entity map[string]any

func ref(id string) entity { return entity{"@id": id} }

func fileID(name string) string { return (&url.URL{Path: name}).String() }

// crate describes the deposit as a Process Run RO-Crate: each stage of each
// study is an action, with the files and parameters that it read and wrote.
func (d *deposit) crate(entries []entry) ([]byte, error) {
	var graph, parts, actions []entity
	for _, e := range entries {
		parts = append(parts, ref(fileID(e.name)))
		graph = append(graph, entity{
			"@id": fileID(e.name), "@type": "File", "name": path.Base(e.name),
			"contentSize": strconv.FormatInt(e.size, 10), "sha256": e.sha256,
			"encodingFormat": cmp.Or(mediaTypes[path.Ext(e.name)], "application/octet-stream"),
		})
	}
	var titles []string
	for _, p := range d.parts {
		title, err := p.title()
		if err != nil {
			return nil, err
		}
		titles = append(titles, title)
		for _, name := range stage.Names {
			action, parameters := p.action(name)
			graph = append(append(graph, action), parameters...)
			actions = append(actions, ref(action["@id"].(string)))
		}
	}
	root := entity{
		"@id": "./", "@type": "Dataset", "conformsTo": ref(processRun), "name": d.Title,
		"datePublished": d.Date, "hasPart": parts, "mentions": actions,
		"description": "Raw data, parameters and outputs of: " + strings.Join(titles, "; ") +
			". Open " + d.Outputs.Path(workspace.Report, "index.html") + ", or check it with `trolley verify`.",
		"license": "No licence was stated; ask the depositor.",
	}
	if authors, people := d.people(); len(authors) > 0 {
		root["author"] = authors
		graph = append(graph, people...)
	}
	if id := d.License; id != "" {
		if !strings.Contains(id, "://") {
			id = "https://spdx.org/licenses/" + url.PathEscape(id)
		}
		root["license"] = ref(id)
		graph = append(graph, entity{"@id": id, "@type": "CreativeWork", "name": d.License})
	}
	data, err := json.MarshalIndent(entity{
		"@context": []string{crateVersion + "/context", "https://w3id.org/ro/terms/workflow-run/context"},
		"@graph": append([]entity{
			{"@id": crateFile, "@type": "CreativeWork", "conformsTo": ref(crateVersion), "about": ref("./")},
			root,
			{"@id": processRun, "@type": "CreativeWork", "name": "Process Run Crate", "version": "0.5"},
			{"@id": "#trolley", "@type": "SoftwareApplication", "name": "trolley", "softwareVersion": cmp.Or(d.Version, "unreleased")},
		}, graph...),
	}, "", " ")
	return append(data, '\n'), err
}

func (p part) title() (string, error) {
	simulated, err := p.isSimulated()
	variant := words.Either(p.Outputs.Variant() == "", "", ", in the variant "+p.Outputs.Variant())
	return p.study.Title + variant + words.Either(simulated, " (Simulated: not a finding)", ""), err
}

func (p part) isSimulated() (bool, error) {
	outputs, err := trace.Open(p.Dir, p.Outputs, p.study.Name)
	if err != nil {
		return false, err
	}
	for _, name := range outputs.Tables() {
		if t, err := outputs.Result(name); err != nil || t.Source == lineage.Simulated {
			return true, err
		}
	}
	return false, nil
}

func (p part) action(name string) (action entity, parameters []entity) {
	r, id := p.records[name], "#"+p.paths.Address()+"-"+name
	present := func(hashes map[string]string) []entity {
		refs := []entity{}
		for _, file := range slices.Sorted(maps.Keys(hashes)) {
			if hashes[file] != "" {
				refs = append(refs, ref(fileID(path.Clean(file))))
			}
		}
		return refs
	}
	objects := present(r.Inputs)
	for _, key := range slices.Sorted(maps.Keys(r.Params)) {
		value, _ := json.Marshal(r.Params[key]) // it was read as JSON
		objects = append(objects, ref(id+"-"+key))
		parameters = append(parameters, entity{"@id": id + "-" + key, "@type": "PropertyValue", "name": key, "value": string(value)})
	}
	return entity{
		"@id": id, "@type": "CreateAction", "name": fmt.Sprintf("The stage %s of the study %s", name, p.paths.Address()),
		"description": fmt.Sprintf("%s, by a program whose source has the SHA-256 %s", p.paths.Command(name), r.Program),
		"instrument":  ref("#trolley"), "object": objects, "result": present(r.Outputs),
		"actionStatus": ref("http://schema.org/CompletedActionStatus"),
	}, parameters
}
