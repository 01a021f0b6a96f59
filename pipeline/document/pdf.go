package document

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"trolley/pipeline/words"
)

// pdfText runs poppler's pdftotext.
func pdfText(data []byte) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command("pdftotext", "-enc", "UTF-8", "-eol", "unix", "-", "-")
	command.Stdin, command.Stderr = bytes.NewReader(data), &stderr
	out, err := command.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("reading a PDF file needs pdftotext; install poppler (poppler-utils on Debian), or save the file as text")
	case err != nil:
		return "", fmt.Errorf("pdftotext cannot read it (%s); save it again, without a password",
			words.Clip(strings.Join(strings.Fields(stderr.String()), " "), 200))
	case len(bytes.TrimSpace(out)) == 0:
		return "", errors.New("this PDF file has no text layer, and may be a scan; run it through OCR, or remove it")
	}
	return strings.ReplaceAll(string(out), "\f", "\n\n"), nil // a form feed ends each page
}
