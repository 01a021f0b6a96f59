package web

import (
	"net"
	"strings"
	"testing"
)

func TestEveryAddressDemandsAToken(t *testing.T) {
	for address, want := range map[string]bool{"127.0.0.1": false, "::1": false, "": true, "0.0.0.0": true, "::": true, "192.0.2.7": true} {
		g, err := newGuard(net.ParseIP(address), Options{Address: net.JoinHostPort(address, "1")})
		if err != nil || len(g.token) < shortestToken || g.knows("192.0.2.7:1") != want ||
			g.knows("other.example") || g.knows("") || !g.knows("[::1]:1") {
			t.Errorf("%q: %+v, %v", address, g, err)
		}
	}
}

func TestAGivenTokenMustBeLongAndIsNeverShown(t *testing.T) {
	if _, err := newGuard(nil, Options{Token: "short"}); err == nil || strings.Contains(err.Error(), "short") {
		t.Error(err)
	}
	token := strings.Repeat("x", shortestToken)
	g, err := newGuard(net.IPv6loopback, Options{Token: token})
	if err != nil || g.token != token || g.link(&net.TCPAddr{IP: net.IPv6loopback, Port: 1}) != "http://[::1]:1/" {
		t.Errorf("%+v, %v", g, err)
	}
}
