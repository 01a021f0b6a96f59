package web

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"unicode/utf8"

	"trolley/internal/generate/limit"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/consult"
)

// A batchFile is an uploaded file, and its rows as they were read.
type batchFile struct {
	Name     string
	data     []byte
	Requests []consult.Request
}

// withBatch reads a batch for a handler. Any error is shown above the form.
func (s *server) withBatch(handle func(http.ResponseWriter, *http.Request, batchFile) error) handler {
	const largest = consult.LargestFile*4/3 + 16<<10 // in base64, with the other fields
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := readForm(w, r, largest); err != nil {
			return s.form(w, true, s.desk.Default(), err)
		}
		file, err := fileIn(r)
		if err == nil {
			file.Requests, err = consult.ReadBatch(file.Name, file.data, requestIn(r))
		}
		if err == nil {
			err = handle(w, r, file)
		}
		if err != nil {
			return s.form(w, true, requestIn(r), err)
		}
		return nil
	}
}

// fileIn takes an upload, or the file that a preview sends back. The server keeps nothing between the two.
func fileIn(r *http.Request) (file batchFile, err error) {
	const noFile = consult.Refusal("no file was sent; choose a CSV file")
	if previewed := r.PostFormValue("previewed"); previewed != "" {
		file.Name = r.PostFormValue("name")
		if file.data, err = base64.RawURLEncoding.DecodeString(previewed); err != nil {
			return file, noFile
		}
		return file, nil
	}
	upload, header, err := r.FormFile("file")
	if err != nil {
		return file, noFile
	}
	defer upload.Close()
	file.Name = header.Filename
	file.data, err = io.ReadAll(upload)
	return file, err
}

func (s *server) startBatch(w http.ResponseWriter, r *http.Request, file batchFile) error {
	list, err := s.desk.Submit(file.Requests...)
	if err != nil {
		return err
	}
	return seeOther(w, r, "/batches/"+list[0].Batch)
}

type previewPage struct {
	batchFile
	consult.Estimate
	Choices   consult.Request
	Simulated bool
	Spending  string
}

func (s *server) previewBatch(w http.ResponseWriter, r *http.Request, file batchFile) (err error) {
	page := previewPage{batchFile: file, Simulated: study.AllSimulated(s.desk.Advisor.Models), Spending: s.spending()}
	if page.Choices, err = s.desk.Check(file.Requests[0]); err != nil {
		return err
	}
	if page.Estimate, err = s.desk.Estimate(r.Context(), file.Requests); err != nil {
		return err
	}
	return render(w, http.StatusOK, "preview", page)
}

// Encoded is the file, for the form that starts the batch.
func (f batchFile) Encoded() string { return base64.RawURLEncoding.EncodeToString(f.data) }

// InCodePage reports whether the file is in neither UTF-8 nor UTF-16, so that its letters are a guess.
func (f batchFile) InCodePage() bool {
	isUTF16 := bytes.IndexByte(f.data, 0) >= 0
	return !utf8.Valid(f.data) && !isUTF16
}

// Cost writes the range of the cost.
func (p previewPage) Cost() string {
	low, high := limit.Dollars(p.LowestCost), limit.Dollars(p.HighestCost)
	if low == high {
		return low
	}
	return low + " to " + high
}
