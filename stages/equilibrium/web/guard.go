package web

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/workspace"
)

// TokenVariable names the environment variable that holds the server's token.
const TokenVariable = "TROLLEY_TOKEN"

const (
	shortestToken = 16
	policy        = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// A guard keeps other sites and other people from the consultations.
type guard struct {
	names  []string // that a request may give as its Host
	anyIP  bool     // any IP address may be the Host too; DNS rebinding needs a name
	token  string
	madeUp bool
}

// newGuard takes the address to listen on; nil is all of the machine's.
func newGuard(ip net.IP, options Options) (*guard, error) {
	g := &guard{names: []string{"localhost"}, anyIP: !ip.IsLoopback(), token: strings.TrimSpace(options.Token)}
	for _, host := range append([]string{options.Address}, options.Hosts...) {
		g.names = append(g.names, hostname(host))
	}
	if name, err := os.Hostname(); err == nil && g.anyIP {
		g.names = append(g.names, hostname(name))
	}
	switch {
	case g.token == "": // even on loopback, which everyone who is logged in to the machine can reach
		g.token = rand.Text()
		g.madeUp = true
	case g.token != "" && len(g.token) < shortestToken:
		return nil, fmt.Errorf("%s is too easy to guess; make it at least %d characters, or unset it to get a random one",
			TokenVariable, shortestToken)
	}
	return g, nil
}

func hostname(hostAndPort string) string {
	return strings.ToLower((&url.URL{Host: hostAndPort}).Hostname())
}

// link returns the address to open. It includes the token only if that was made up.
func (g *guard) link(address *net.TCPAddr) string {
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = g.names[len(g.names)-1]
	}
	link := "http://" + net.JoinHostPort(cmp.Or(host, "localhost"), strconv.Itoa(address.Port)) + "/"
	if g.madeUp {
		link += "?token=" + g.token
	}
	return link
}

// knows reports whether a Host header names this server. It ignores the port, which a tunnel may change.
func (g *guard) knows(host string) bool {
	name := hostname(host)
	if ip := net.ParseIP(name); ip != nil && (g.anyIP || ip.IsLoopback()) {
		return true
	}
	return name != "" && slices.Contains(g.names, name)
}

// isForeign reports whether another site made a request. A link that the user follows does not count.
func isForeign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" &&
		!strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
		return true
	}
	site := r.Header.Get("Sec-Fetch-Site")
	followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate" &&
		r.Header.Get("Sec-Fetch-Dest") == "document"
	return (site == "cross-site" || site == "same-site") && !followsLink
}

func same(a, b string) bool {
	return subtle.ConstantTimeCompare([]byte(workspace.Sum([]byte(a))), []byte(workspace.Sum([]byte(b)))) == 1
}

// cookie is named after the token, since servers on one host share their cookies.
func (g *guard) cookie() *http.Cookie {
	return &http.Cookie{
		Name: "trolley-" + workspace.Sum([]byte("name " + g.token))[:8], Value: workspace.Sum([]byte("value " + g.token)),
		Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}

func (g *guard) admits(r *http.Request) bool {
	if same(r.Header.Get("Authorization"), "Bearer "+g.token) {
		return true
	}
	want := g.cookie()
	given, err := r.Cookie(want.Name)
	return err == nil && same(given.Value, want.Value)
}

func (s *server) guarded(next http.Handler) http.Handler {
	return handler(func(w http.ResponseWriter, r *http.Request) error {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store",
			"Referrer-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		switch {
		case !s.guard.knows(r.Host):
			http.Error(w, "This server does not answer to that host name. Open the address that it printed, or start it with --host NAME.",
				http.StatusForbidden)
		case isForeign(r):
			http.Error(w, "This request comes from another site, and is refused.", http.StatusForbidden)
		case r.URL.Path == "/" && r.URL.Query().Has("token"):
			return s.signIn(w, r, r.URL.Query().Get("token"))
		case s.guard.admits(r), r.URL.Path == "/login", strings.HasPrefix(r.URL.Path, "/assets/"):
			next.ServeHTTP(w, r)
		default:
			return render(w, http.StatusUnauthorized, "login", "")
		}
		return nil
	})
}

func (s *server) login(w http.ResponseWriter, r *http.Request) error {
	if err := readForm(w, r, largestForm); err != nil {
		return err
	}
	return s.signIn(w, r, strings.TrimSpace(r.PostFormValue("token")))
}

func (s *server) signIn(w http.ResponseWriter, r *http.Request, token string) error {
	if !same(token, s.guard.token) {
		return render(w, http.StatusUnauthorized, "login", "That is not this server's token.")
	}
	http.SetCookie(w, s.guard.cookie())
	return seeOther(w, r, "/")
}
