package explain

import (
	"encoding/binary"
	"strings"
	"sync"
)

// folded maps a letter or digit to its lower case, and every other byte to 0.
var folded = func() (table [256]byte) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyz") {
		table[c], table[c-'a'+'A'] = c, c
	}
	for _, c := range []byte("0123456789") {
		table[c] = c
	}
	return table
}()

// fold keeps what survives Markdown, wrapping and lost indentation: the letters and digits.
func fold(text string) string {
	kept := make([]byte, 0, len(text))
	for i := range len(text) {
		if c := folded[text[i]]; c != 0 {
			kept = append(kept, c)
		}
	}
	return string(kept)
}

type phrase struct {
	text string
	// lead must come shortly before the text, if it is not empty.
	lead string
	kind *kind
}

// phraseIndex finds the folded phrases by their last eight bytes, so that one pass over a log looks for all of them.
type phraseIndex struct {
	mayEnd [1 << 14]bool
	byEnd  map[uint64][]phrase
}

// slot hashes the end of a phrase to an index of mayEnd.
func slot(end uint64) uint64 { return end * 0x9E3779B97F4A7C15 >> (64 - 14) }

var phrases = sync.OnceValue(func() *phraseIndex {
	index := &phraseIndex{byEnd: map[uint64][]phrase{}}
	for _, k := range kinds {
		for _, words := range k.phrases {
			lead, rest, hasLead := strings.Cut(words, "…")
			if !hasLead {
				lead, rest = "", words
			}
			text := fold(rest)
			end := binary.BigEndian.Uint64([]byte(text[len(text)-8:]))
			index.mayEnd[slot(end)], index.byEnd[end] = true, append(index.byEnd[end], phrase{text, fold(lead), k})
		}
	}
	return index
})

// scanner recognises errors in a text that comes in pieces.
type scanner struct {
	// recent is a ring of the latest folded bytes, and end holds the last eight.
	recent [256]byte
	next   uint8
	end    uint64
	// inEscape says that a colour code has begun.
	inEscape bool
}

// scan calls found with the offset at which a phrase ends.
func (s *scanner) scan(piece []byte, found func(k *kind, offset int)) {
	s.scanPhrases(piece, func(p phrase, offset int) { found(p.kind, offset) })
}

func (s *scanner) scanPhrases(piece []byte, found func(p phrase, offset int)) {
	index := phrases()
	for offset, raw := range piece {
		c := folded[raw]
		if s.inEscape || c == 0 {
			s.inEscape = raw == '\x1b' || s.inEscape && c < 'a'
			continue
		}
		s.recent[s.next], s.end = c, s.end<<8|uint64(c)
		s.next++
		if !index.mayEnd[slot(s.end)] {
			continue
		}
		for _, p := range index.byEnd[s.end] {
			if s.has(p.text, 0) && s.hasLead(p) {
				found(p, offset)
			}
		}
	}
}

func (s *scanner) hasLead(p phrase) bool {
	const longestGap = 80
	for gap := range longestGap {
		if s.has(p.lead, len(p.text)+gap) {
			return true
		}
	}
	return false
}

// has reports whether a text ends so many bytes back.
func (s *scanner) has(text string, back int) bool {
	start := s.next - uint8(len(text)+back)
	for i := range len(text) {
		if s.recent[start+uint8(i)] != text[i] {
			return false
		}
	}
	return true
}

// kindOf recognises the first error in a text, or returns nil.
func kindOf(text string) (first *kind) {
	new(scanner).scan([]byte(text), func(k *kind, _ int) {
		if first == nil {
			first = k
		}
	})
	return first
}

// phrasesOf lists the phrases of one kind in a text.
func phrasesOf(k *kind, text string) (found []string) {
	new(scanner).scanPhrases([]byte(text), func(p phrase, _ int) {
		if p.kind == k {
			found = append(found, p.text)
		}
	})
	return found
}
