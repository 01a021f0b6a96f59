package compare

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"trolley/internal/render/report/pages"
	"trolley/pipeline/lists"
	"trolley/pipeline/workspace"
)

// wayBack leads from the copy of a variant's report to the comparison.
const wayBack = `<a href="../../comparison.html">← Back to all variants</a>`

// copiedVariants returns those whose report shows all that was compared of them.
func (c *Comparison) copiedVariants() []string {
	var variants, unrendered []string
	for _, s := range c.studies {
		for _, r := range s.runs[1:] {
			lists.Include(&variants, r.name())
			if !r.isRendered {
				unrendered = append(unrendered, r.name())
			}
		}
	}
	return lists.Filter(variants, func(name string) bool { return !slices.Contains(unrendered, name) })
}

// copyReports puts each variant's report inside the main one, which can then be served or sent by itself.
func (c *Comparison) copyReports(dir workspace.Dir, write func(file string, data []byte)) error {
	for _, variant := range c.copiedVariants() {
		folder := workspace.OutputsOf(variant).Path(workspace.Report)
		files, err := dir.List(folder)
		if err != nil {
			return err
		}
		for _, file := range files {
			data, err := dir.Read(file)
			if err != nil {
				return err
			}
			if path.Ext(file) == ".html" {
				data = bytes.Replace(data, []byte(pages.PlaceOfWayBack), []byte(wayBack), 1)
			}
			write(paths.In(workspace.Report, variant, strings.TrimPrefix(file, folder)), data)
		}
	}
	return nil
}
