package members

import "fmt"

// Silence says why a member cannot be asked. It is nil while it has a session.
func (s *State) Silence() error {
	switch {
	case s.Session != nil:
		return nil
	case !s.Judged:
		return fmt.Errorf("member %s is not connected yet", s.Name)
	}
	return fmt.Errorf("member %s is silent: %s", s.Name, s.Message)
}
