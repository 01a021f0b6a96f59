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
	var complaint bytes.Buffer
	command := exec.Command("pdftotext", "-enc", "UTF-8", "-eol", "unix", "-", "-")
	command.Stdin, command.Stderr = bytes.NewReader(data), &complaint
	out, err := command.Output()
	switch text := strings.ReplaceAll(string(out), "\f", "\n\n"); {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("reading a PDF file needs pdftotext; install poppler (poppler-utils on Debian), or save the file as text")
	case err != nil:
		return "", fmt.Errorf("pdftotext cannot read it (%s); save it again, without a password",
			words.Clip(strings.Join(strings.Fields(complaint.String()), " "), 200))
	case strings.TrimSpace(text) == "":
		return "", errors.New("this PDF file has no text layer, as a scan has none; run it through OCR, or remove it")
	default:
		return text, nil
	}
}
