// Package secret keeps the credentials in a server's address out of every file and message.
//
// An address can hold them before its host, as in https://user:password@host, or in its query.
package secret

import (
	"regexp"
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
	if login := loginPart.FindString(rest); login != "" {
		rest = rest[len(login):]
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	return scheme + rest
}

// A login ends at the last @, unless that stands in a query that follows a host and a path.
var loginPart = regexp.MustCompile(`^(?:[^/?#]*|[^/?#:]*:[^?]*|[^/?#:]*:[^/=]*)@`)

// baseURL matches the key base_url and its value, as YAML, JSON, JSON inside JSON and an option write them.
var baseURL = regexp.MustCompile(`(base_url\\*["']?\s*[:=]\s*(?:[>|][-+]?\s+)?(?:&\w+\s+)?)(\\*"[^"]*|'[^']*|[^\s"']*[^\s"',}\]])`)

// Text returns a text in which the value of every base_url is cleaned by Address. All else stays as it is.
func Text(text string) string {
	return baseURL.ReplaceAllStringFunc(text, func(match string) string {
		parts := baseURL.FindStringSubmatch(match)
		key, value := parts[1], parts[2]
		// The quotation marks, and the backslashes that escape them, are no part of the address.
		address := strings.TrimRight(strings.TrimLeft(value, `\"'`), `\`)
		return key + strings.Replace(value, address, Address(address), 1)
	})
}
