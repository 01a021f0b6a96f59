package document

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/office"
)

func paragraphs(text string) (all []string) {
	for p := range strings.SplitSeq(text, "\n\n") {
		if p = strings.Join(strings.Fields(p), " "); p != "" {
			all = append(all, p)
		}
	}
	return all
}

func expect(t *testing.T, name string, data []byte, want ...string) {
	t.Helper()
	if text, err := Text(name, data); err != nil || !slices.Equal(paragraphs(text), want) {
		t.Errorf("%s: %q, %v", name, paragraphs(text), err)
	}
}

func refuse(t *testing.T, name string, data []byte, want string) {
	t.Helper()
	_, err := Text(name, data)
	if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), name) || strings.Count(err.Error(), name) > 1 {
		t.Errorf("%s: %v, want %q", name, err, want)
	}
}

func TestKindsOfFile(t *testing.T) {
	expect(t, "a.TXT", []byte("\ufeffOne.\r\n\r\nTwo."), "One.", "Two.")
	expect(t, "a.md", []byte("Caf\xe9"), "Café")
	expect(t, "a.csv", []byte("rule;text\nCare;\"Help; listen\"\nDuty;\n"), "rule: Care; text: Help; listen", "rule: Duty")
	expect(t, "a.html", []byte(`<title>T</title><nav>Menu</nav><h1>Code &amp; c</h1><p>Be <b>f</b>air<br>always<script>x()</script><p hidden>No`),
		"Code & c", "Be fair always")
	expect(t, "b.html", []byte("<meta charset=iso-8859-7><p>Advert<main><p>\xe1\xe2</main>"), "αβ")
	expect(t, "a.docx", office.WordBody(t,
		`<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Hon</w:t></w:r><w:r><w:t>esty</w:t><w:tab/></w:r>`+
			`<w:del><w:r><w:delText>never</w:delText></w:r></w:del><w:ins><w:r><w:t>first</w:t></w:r></w:ins></w:p>`+
			`<w:tbl><w:tr><w:tc><w:p><w:r><w:t>의무</w:t></w:r></w:p></w:tc></w:tr></w:tbl>`), "Honesty first", "의무")
}

func TestUnusableFilesSayWhy(t *testing.T) {
	refuse(t, "a.txt", []byte(" \n"), "holds no text")
	refuse(t, "a.csv", nil, "the file is empty")
	refuse(t, "a.docx", office.Word(t), "holds no text")
	refuse(t, "a.docx", []byte("plain"), "not a readable Word document")
	refuse(t, "a.docx", office.WordBody(t, "<w:p><w:r>"), "not a readable Word document")
	refuse(t, "a.doc", []byte("x"), "save it as")
	t.Setenv("PATH", t.TempDir())
	refuse(t, "a.pdf", office.PDF(t, "Text."), "install poppler")
}

func TestPDF(t *testing.T) {
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("poppler is not installed")
	}
	long := strings.TrimSpace(strings.Repeat("Words keep their spaces. ", 12))
	expect(t, "a.pdf", office.PDF(t, long, "", "Page three."), long, "Page three.")
	expect(t, "saved.html", office.PDF(t, "A page."), "A page.")
	refuse(t, "scan.pdf", office.PDF(t, ""), "no text layer")
	refuse(t, "torn.pdf", []byte("%PDF-1.4 torn"), "cannot read it")
}

func FuzzText(f *testing.F) {
	f.Add([]byte("<table><tr><td>a,b\n1,2,3"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"a.txt", "a.csv", "a.html", "a.docx"} {
			if text, err := Text(name, data); (err == nil) == (text == "") {
				t.Errorf("%s: %q, %v", name, text, err)
			}
		}
	})
}
