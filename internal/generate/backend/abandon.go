package backend

import (
	"context"
	"time"
)

type abandonKey struct{}

// Abandonable returns a context whose calls in flight can be given up. Merely cancelling a
// context lets them finish, since they are paid for. An abandoned call is booked as a lost one.
func Abandonable(parent context.Context) (ctx context.Context, abandon func()) {
	wanted, abandon := context.WithCancel(context.Background())
	return context.WithValue(parent, abandonKey{}, wanted), abandon
}

// flight returns the context of a request that is being sent. It ends at the timeout, or when the call is abandoned.
func flight(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	wanted, abandonable := ctx.Value(abandonKey{}).(context.Context)
	if !abandonable {
		wanted = context.WithoutCancel(ctx)
	}
	return context.WithTimeout(wanted, timeout)
}
