package provider

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"trolley/internal/secret"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
)

const maxBody = 64 << 20

// A Client talks to one server.
type Client struct {
	base    *url.URL
	login   login // if it is set, each request has its token
	header  http.Header
	http    *http.Client
	service Service // for remedies

	mu      sync.Mutex
	secrets []string // the key, or each token so far
}

// NewClient returns a client that sends header with each request, and blanks the key
// and the address's credentials wherever the server repeats them.
func NewClient(baseURL string, header http.Header, key string) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(baseURL, "/"))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the server's address must be a URL that starts with http:// or https://")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, 4096
	transport.WriteBufferSize = 16 << 10 // most requests then take one write
	// Following a redirect would send the prompt to an address that nobody named.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := &Client{base: base, header: header, http: &http.Client{Transport: transport, CheckRedirect: stay}}
	for _, hidden := range append(secret.In(baseURL), key) {
		client.keepSecret(hidden)
	}
	return client, nil
}

// Address returns the server's address without credentials, for messages.
func (c *Client) Address() string { return secret.Address(c.base.String()) }

// Hostname returns the server's name.
func (c *Client) Hostname() string { return c.base.Hostname() }

// Call posts request to path, or gets path if request is nil, decodes the
// answer into response, and returns it whole.
func (c *Client) Call(ctx context.Context, path string, request, response any) (json.RawMessage, error) {
	method, payload := http.MethodGet, []byte(nil)
	if request != nil {
		var err error
		if payload, err = json.Marshal(request); err != nil {
			return nil, err
		}
		method = http.MethodPost
	}
	return c.Send(ctx, method, path, "application/json", payload, response)
}

// Send is Call for any method and type of content. The path may end in a query.
func (c *Client) Send(ctx context.Context, method, path, contentType string, payload []byte, response any) (json.RawMessage, error) {
	resp, err := c.do(ctx, method, path, contentType, payload)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return c.read(resp, response)
}

// Fetch gets path, and decodes an answer of any length.
func (c *Client) Fetch(ctx context.Context, path string, response any) error {
	return c.download(ctx, path, func(body io.Reader) error {
		if err := json.NewDecoder(body).Decode(response); err != nil {
			return c.transportFailure(err)
		}
		return nil
	})
}

// EachLine gets path, and hands visit each line of the answer that is JSON.
func (c *Client) EachLine(ctx context.Context, path string, visit func(json.RawMessage) error) error {
	return c.download(ctx, path, func(body io.Reader) error {
		for lines := bufio.NewReader(body); ; {
			line, end := lines.ReadBytes('\n')
			if line = bytes.TrimPrefix(line, []byte("\ufeff")); json.Valid(line) {
				if err := visit(line); err != nil {
					return err
				}
			}
			if end == io.EOF {
				return nil
			} else if end != nil {
				return c.transportFailure(end)
			}
		}
	})
}

func (c *Client) download(ctx context.Context, path string, read func(io.Reader) error) error {
	resp, err := c.do(ctx, http.MethodGet, path, "application/json", nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		_, err := c.read(resp, nil)
		return err
	}
	return read(resp.Body)
}

// At returns a client for another address of the same server, with the same key.
func (c *Client) At(change func(*url.URL)) *Client {
	base := *c.base
	change(&base)
	c.mu.Lock()
	defer c.mu.Unlock()
	return &Client{base: &base, login: c.login, header: c.header, http: c.http, service: c.service, secrets: slices.Clone(c.secrets)}
}

func (c *Client) do(ctx context.Context, method, path, contentType string, payload []byte) (*http.Response, error) {
	path, query, hasQuery := strings.Cut(path, "?")
	address := c.base.JoinPath(path)
	if hasQuery {
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+query, "&")
	}
	req, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", contentType)
	maps.Copy(req.Header, c.header)
	if c.login != nil {
		token, err := c.login()
		if err != nil {
			return nil, err
		}
		c.keepSecret(token)
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.transportFailure(err)
	}
	return resp, nil
}

func (c *Client) read(resp *http.Response, response any) (json.RawMessage, error) {
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBody))
	if err != nil {
		return nil, c.transportFailure(err)
	}
	return c.Decode(resp.StatusCode, resp.Header, body, response)
}

// Decode does with an answer what Call does. It is for the answers inside a batch's results.
func (c *Client) Decode(status int, header http.Header, body []byte, response any) (json.RawMessage, error) {
	body = bytes.ToValidUTF8(body, []byte("\ufffd"))
	body = c.blank(body, status == http.StatusUnauthorized)
	if status != http.StatusOK {
		return nil, statusFailure(status, header, body)
	}
	if err := json.Unmarshal(body, response); err != nil {
		return nil, &llm.Transient{Err: fmt.Errorf("%s sent something other than the expected JSON: %s", c.Address(), Explanation(body))}
	}
	return body, nil
}

func (c *Client) keepSecret(hidden string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if hidden != "" {
		lists.Include(&c.secrets, hidden)
	}
}

// blank hides the secrets, also where a server has escaped their slashes.
func (c *Client) blank(text []byte, evenShort bool) []byte {
	c.mu.Lock()
	secrets := c.secrets
	c.mu.Unlock()
	for _, hidden := range secrets {
		if len(hidden) < secret.Shortest && !evenShort {
			continue
		}
		for _, form := range []string{hidden, strings.ReplaceAll(hidden, "/", `\/`)} {
			text = bytes.ReplaceAll(text, []byte(form), []byte("[key]"))
		}
	}
	return text
}
