// Package secret keeps the credentials in a server's address out of every file and message.
//
// An address can hold them before its host, as in https://user:password@host, or in its query.
package secret

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Address returns an address without its user, password, query and fragment.
// It need not be well formed, since a password with a slash or a # in it makes it malformed.
func Address(address string) string {
	scheme, rest, found := strings.Cut(address, "://")
	if found {
		scheme += "://"
	} else {
		scheme, rest = "", address
	}
	if !hostAndPort.MatchString(rest) {
		rest = rest[len(loginPart.FindString(rest)):]
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	return scheme + rest
}

// A login ends at the last @ before the path. A password may hold any character, so
// what follows a colon is one unless it is a port.
var (
	loginPart   = regexp.MustCompile(`^(?:[^/?#]*|[^/?#]*:.*?)@`)
	hostAndPort = regexp.MustCompile(`^(?:\[[^]]*\]|[^/?#:@]*)(?::\d*)?(?:[/?#]|$)`)
)

// baseURL matches the key base_url and its value, as YAML, JSON, JSON inside JSON and an option write them.
var baseURL = regexp.MustCompile(`(base_url\\*["']?\s*[:=]\s*(?:[>|][-+]?\s+)?(?:&\w+\s+)?)(\\*"[^"]*|'[^']*|(?:[^\s"']*@)?(?:\[[[:xdigit:]:]+\]|[^\s"',}\]])+)`)

// Text returns a text in which the value of every base_url is cleaned by Address. All else stays as it is.
func Text(text string) string {
	return baseURL.ReplaceAllStringFunc(text, func(match string) string {
		parts := baseURL.FindStringSubmatch(match)
		key, value := parts[1], parts[2]
		address := unquoted(value)
		return key + strings.Replace(value, address, Address(address), 1)
	})
}

// In returns the credentials in an address that are long enough to be searched for: its password, and its query's values.
func In(address string) (secrets []string) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return nil
	}
	password, _ := parsed.User.Password()
	secrets = []string{cmp.Or(password, parsed.User.Username())}
	for name, values := range parsed.Query() {
		if name != "api-version" {
			secrets = append(secrets, values...)
		}
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < Shortest })
}

// InText is In for every base_url in a text.
func InText(text string) (secrets []string) {
	for _, parts := range baseURL.FindAllStringSubmatch(text, -1) {
		secrets = append(secrets, In(unquoted(parts[2]))...)
	}
	return secrets
}

// Shortest is the length of the shortest secret that is searched for. Local servers
// take placeholders such as "ollama", which a reply may well contain.
const Shortest = 12

// unquoted drops the quotation marks around a value, and the backslashes that escape them.
func unquoted(value string) string { return strings.TrimRight(strings.TrimLeft(value, `\"'`), `\`) }
