package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

// A Service says where a provider is found, and how it takes a key.
type Service struct {
	URL            string // the default address, if there is one; it may name $VARIABLES
	URLEnv, KeyEnv string
	KeyHeader      string // by default Authorization, with a bearer token
	SelfHosted     bool   // users run it themselves, so it sends no bill
	IfUnreachable  string // a hint for the message

	locate func() string // gives the URL, where that depends on the environment
	login  func() login  // takes the place of a key
}

// LogsIn reports whether the service uses the machine's login, unless it is given a key.
func (s Service) LogsIn() bool { return s.login != nil }

// ownAddress returns the default address, and a variable in it that is not set.
func (s Service) ownAddress() (address, unset string) {
	if s.locate != nil {
		s.URL = s.locate()
	}
	address = os.Expand(s.URL, func(variable string) string {
		value := strings.TrimSpace(os.Getenv(variable))
		if value == "" {
			unset = variable
		}
		return cmp.Or(value, "unset")
	})
	return address, unset
}

// Address returns baseURL, or else the environment's address, or the default.
func (s Service) Address(baseURL string) string {
	own, _ := s.ownAddress()
	return strings.TrimSpace(cmp.Or(baseURL, os.Getenv(s.URLEnv), own))
}

// Bills reports whether calls must be assumed to cost money: the service is a
// commercial one, and its address is outside the local network.
func (s Service) Bills(baseURL string) bool {
	host := hostOf(s.Address(baseURL))
	if ip, err := netip.ParseAddr(host); err == nil {
		return !s.SelfHosted && !ip.IsLoopback() && !ip.IsPrivate() && !ip.IsUnspecified()
	}
	return !s.SelfHosted && strings.Contains(host, ".")
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Hostname()
	}
	return ""
}

// Open returns a client that sends the key in keyEnv, by default the service's
// own variable, along with header. Another server than the service's own may do
// without a key, unless keyEnv is given.
func (s Service) Open(baseURL, keyEnv string, header http.Header) (*Client, error) {
	s.KeyEnv = cmp.Or(keyEnv, s.KeyEnv)
	address, key := s.Address(baseURL), strings.TrimSpace(os.Getenv(s.KeyEnv))
	ownAddress, unset := s.ownAddress()
	switch {
	case unset != "" && address == ownAddress:
		return nil, fmt.Errorf("the server's address is not known; set %s, or else base_url or %s", unset, s.URLEnv)
	case address == "":
		return nil, fmt.Errorf("the server's address is not known; set base_url or %s", s.URLEnv)
	case strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }):
		return nil, fmt.Errorf("%s holds a line break or another character that no key has; export it again", s.KeyEnv)
	case key != "" && s.KeyHeader != "":
		header.Set(s.KeyHeader, key)
	case key != "":
		header.Set("Authorization", "Bearer "+key)
	}
	client, err := NewClient(address, header, key)
	if err != nil {
		return nil, fmt.Errorf("%w; correct base_url or %s", err, s.URLEnv)
	}
	own := s.Bills(baseURL) && strings.HasSuffix(client.Hostname(), hostOf(ownAddress))
	if s.LogsIn() && keyEnv == "" {
		client.login = s.login()
	} else if key == "" && (own || keyEnv != "") {
		return nil, fmt.Errorf("%s is not set; export it with your key for %s", s.KeyEnv, client.Address())
	}
	client.service = s
	return client, nil
}

// What providers say when waiting a little cannot help. A limit by the minute
// also speaks of quota and billing, so those words are not enough.
var (
	outOfCredit = words.LazyPattern(`insufficient_quota|credit_balance_exhausted|_(spend|usage)_limit_exceeded|enforced_spend_limit_reached|` +
		`billing_error|credit balance is too low|specified (workspace )?API usage limits`)
	dailyQuota = words.LazyPattern(`"quotaId":\s*"[^"]*PerDay`)
	badKey     = words.LazyPattern(`API_KEY_INVALID|invalid_api_key|authentication_error|Incorrect API key`)
	tooLong    = words.LazyPattern(`exceed_context_size_error|context_length_exceeded|maximum context length|prompt is too long|input token count`)
	overRate   = words.LazyPattern(`Request too large for`)
	noChat     = words.LazyPattern(`only supported in v1/responses|not a chat model|unsupported_api_for_model`)
	noFlex     = words.LazyPattern(`(?i)flex.{0,30}not (available|supported)|service_?tier`)
	noHost     = words.LazyPattern(`No endpoints found that (can handle|support)`)
)

// WithRemedy adds to an error of Call what the user can do, and makes it final
// where the body shows that a retry is in vain.
func (c *Client) WithRemedy(err error) error {
	transient, retried := errors.AsType[*llm.Transient](err)
	if retried && transient.Unreachable {
		transient.Err = fmt.Errorf("%w; start the server, or correct base_url or %s", transient.Err, c.service.URLEnv)
		if hint := c.service.IfUnreachable; hint != "" {
			transient.Err = fmt.Errorf("%w (%s)", transient.Err, hint)
		}
	}
	status, ok := errors.AsType[*StatusError](err)
	if !ok {
		return err
	}
	switch code := status.Code; {
	case outOfCredit().MatchString(status.Body), code == http.StatusPaymentRequired && !retried:
		return fmt.Errorf("%w; add credit or raise the account's limit", status)
	case dailyQuota().MatchString(status.Body):
		return fmt.Errorf("%w; the day's quota is used up: raise it, or run the same command tomorrow", status)
	case c.login != nil && (code == http.StatusUnauthorized || code == http.StatusForbidden):
		return fmt.Errorf("%w; %s", status, googleRemedy)
	case badKey().MatchString(status.Body), code == http.StatusUnauthorized, code == http.StatusForbidden:
		return fmt.Errorf("%w; set %s to a key that may use this model", status, cmp.Or(c.service.KeyEnv, "the server's login"))
	case overRate().MatchString(status.Body):
		return fmt.Errorf("%w; one call is over the account's tokens a minute: lower the model's max_tokens, or raise that limit", status)
	case retried:
		return err
	case tooLong().MatchString(status.Body), code == http.StatusRequestEntityTooLarge:
		return fmt.Errorf("%w; the prompt does not fit in the context: give the server a larger one, or shorten the conversations", status)
	case noHost().MatchString(status.Body):
		return fmt.Errorf("%w; no host of this model takes all of its settings: change its sampling, omit or upstreams in params.yaml", status)
	case noChat().MatchString(status.Body):
		return fmt.Errorf("%w; this model is served only through OpenAI's Responses API or another that trolley does not speak: choose another model", status)
	case noFlex().MatchString(status.Body):
		return fmt.Errorf("%w; the model has no flex tier: set service_tier: default in its entry in params.yaml", status)
	case code == http.StatusNotFound, code >= 300 && code < 400:
		return fmt.Errorf("%w; check the model's name and the address %s, which for OpenAI's protocol usually ends in /v1",
			status, c.Address())
	case code == http.StatusBadRequest, code == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w; if the model rejects a setting, change its sampling, omit or token_field in params.yaml", status)
	}
	return err
}
