package sheet

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"trolley/pipeline/words"
)

var texText = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '_': `\_`, '%': `\%`,
	'~': `\ensuremath{\sim}`, '^': `\textasciicircum{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	// At the start of a row, these would be read as arguments of \\.
	'[': `{[}`, ']': `{]}`, '*': `{*}`,
	'"': `{''}`, '`': "{`}", '‘': "{`}", '’': `{'}`, '“': "{``}", '”': `{''}`, '–': `{--}`, '—': `{---}`, '…': `\ldots{}`,
	'£': `\pounds{}`, '€': `\texteuro{}`, '²': `\textsuperscript{2}`, 'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`,
	'ø': `\o{}`, 'Ø': `\O{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'œ': `\oe{}`, 'ı': `\i{}`,
}

var texMath = func() map[rune]string {
	symbols := map[rune]string{'−': "-"}
	for _, pair := range strings.Fields(`×times ÷div ±pm ≤leq ≥geq ≠neq ≈approx →rightarrow ·cdot
		αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau
		υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega`) {
		runes := []rune(pair)
		symbols[runes[0]] = `\` + string(runes[1:])
	}
	return symbols
}()

var texAccents = map[rune]string{
	0x300: "`", 0x301: "'", 0x302: "^", 0x303: "~", 0x304: "=", 0x306: "u",
	0x307: ".", 0x308: `"`, 0x30a: "r", 0x30b: "H", 0x30c: "v", 0x327: "c",
}

// escape returns ASCII that any LaTeX engine sets as the given text. A character
// that the standard fonts lack is shown by its code point.
func escape(text string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range norm.NFC.String(text) {
		switch {
		case texText[r] != "":
			out.WriteString(texText[r])
		case texMath[r] != "":
			out.WriteString(`\ensuremath{` + texMath[r] + `}`)
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case r == '-' && previous == '-':
			out.WriteString("{}-") // not a dash
		case r > ' ' && r <= '~':
			out.WriteRune(r)
		default:
			if parts := []rune(norm.NFD.String(string(r))); len(parts) == 2 && parts[0] <= 'z' && texAccents[parts[1]] != "" {
				out.WriteString(`\` + texAccents[parts[1]] + `{` + string(parts[0]) + `}`)
			} else {
				out.WriteString("{" + words.CodePoint(r) + "}")
			}
		}
		previous = r
	}
	return out.String()
}
