package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

const homeAndErase = "\x1b[H\x1b[J"

// A Screen is a terminal that shows one frame at a time.
type Screen struct {
	file  *os.File
	frame string
}

// NewScreen returns false if w is not a terminal that can be redrawn.
func NewScreen(w io.Writer) (*Screen, bool) {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil, false
	}
	return &Screen{file: file}, true
}

// Draw replaces what is shown with as much of text as fits.
func (s *Screen) Draw(text string) error {
	if width, height, err := term.GetSize(int(s.file.Fd())); err == nil && width > 0 && height > 0 {
		text = clip(text, width, height)
	}
	if text == s.frame {
		return nil
	}
	s.frame = text
	_, err := s.file.WriteString(homeAndErase + text)
	return err
}

// clip keeps text from scrolling, and leaves the last row to the cursor.
func clip(text string, width, height int) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	rows, kept := 0, 0
	for i, line := range lines {
		rows += max(1, (utf8.RuneCountInString(line)+width-1)/width)
		if rows >= height {
			return strings.Join(append(lines[:kept], fmt.Sprintf("… %d more lines\n", len(lines)-kept)), "\n")
		}
		if rows < height-1 {
			kept = i + 1
		}
	}
	return text
}
