package sheet

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"trolley/pipeline/words"
)

var symbols = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '_': `\_`, '%': `\%`,
	'~': `\ensuremath{\sim}`, '^': `\textasciicircum{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	// At the start of a row, these would be read as arguments of \\.
	'[': `{[}`, ']': `{]}`, '*': `{*}`,
	'"': `{''}`, '`': "{`}", '‘': "{`}", '’': `{'}`, '“': "{``}", '”': `{''}`, '–': `{--}`, '—': `{---}`, '…': `\ldots{}`,
	'£': `\pounds{}`, '€': `\texteuro{}`, '²': `\textsuperscript{2}`, 'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`,
	'ø': `\o{}`, 'Ø': `\O{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'œ': `\oe{}`, 'ı': `\i{}`, '†': `\dag{}`,
}

var mathSymbols = map[rune]string{
	'−': `-`, '×': `\times`, '÷': `\div`, '±': `\pm`, '≤': `\leq`, '≥': `\geq`, '≠': `\neq`, '≈': `\approx`, '→': `\rightarrow`, '·': `\cdot`,
	'α': `\alpha`, 'β': `\beta`, 'γ': `\gamma`, 'δ': `\delta`, 'ε': `\varepsilon`, 'ζ': `\zeta`, 'η': `\eta`, 'θ': `\theta`,
	'ι': `\iota`, 'κ': `\kappa`, 'λ': `\lambda`, 'μ': `\mu`, 'ν': `\nu`, 'ξ': `\xi`, 'π': `\pi`, 'ρ': `\rho`,
	'σ': `\sigma`, 'τ': `\tau`, 'υ': `\upsilon`, 'φ': `\phi`, 'χ': `\chi`, 'ψ': `\psi`, 'ω': `\omega`,
	'Γ': `\Gamma`, 'Δ': `\Delta`, 'Θ': `\Theta`, 'Λ': `\Lambda`, 'Ξ': `\Xi`, 'Π': `\Pi`, 'Σ': `\Sigma`, 'Φ': `\Phi`, 'Ψ': `\Psi`, 'Ω': `\Omega`,
}

var accents = map[rune]string{
	0x300: "`", 0x301: "'", 0x302: "^", 0x303: "~", 0x304: "=", 0x306: "u",
	0x307: ".", 0x308: `"`, 0x30a: "r", 0x30b: "H", 0x30c: "v", 0x327: "c",
}

// EscapeLaTeX returns ASCII that any LaTeX engine sets as the given text. A character
// that the standard fonts lack is shown by its code point.
func EscapeLaTeX(text string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range norm.NFC.String(text) {
		switch {
		case symbols[r] != "":
			out.WriteString(symbols[r])
		case mathSymbols[r] != "":
			out.WriteString(`\ensuremath{` + mathSymbols[r] + `}`)
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case r == '-' && previous == '-':
			out.WriteString("{}-") // not a dash
		case r > ' ' && r <= '~':
			out.WriteRune(r)
		default:
			parts := []rune(norm.NFD.String(string(r))) // perhaps a letter and its accent
			if len(parts) == 2 && parts[0] <= 'z' && accents[parts[1]] != "" {
				out.WriteString(`\` + accents[parts[1]] + `{` + string(parts[0]) + `}`)
			} else {
				out.WriteString("{" + words.CodePoint(r) + "}")
			}
		}
		previous = r
	}
	return out.String()
}
