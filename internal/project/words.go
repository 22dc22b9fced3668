package project

import (
	"math/bits"
	"slices"
	"strings"

	"gradvet/internal/python/syntax"
)

// Parsing everything would cost more than all the rest. The filters here say where a name cannot be,
// which saves parsing. They also match comments and strings, so only a tree can say that a name is used.

// Word is an identifier, prepared for looking up in many files.
type Word struct {
	Text string
	hash uint64
}

// NewWord prepares an identifier. Of any other text, the first run of letters and digits is what filters.
func NewWord(text string) Word {
	word := Word{Text: text}
	for word.hash = range wordHashes(text) {
		break
	}
	return word
}

// foldedBytes maps the bytes of an identifier to lower case, and any other to 0.
var foldedBytes = func() (table [256]byte) {
	for c := range table {
		switch {
		case 'a' <= c|0x20 && c|0x20 <= 'z':
			table[c] = byte(c) | 0x20
		case '0' <= c && c <= '9' || c == '_' || c >= 0x80:
			table[c] = byte(c)
		}
	}
	return table
}()

// wordHashes ignores case and underscores, as the names in a registry do.
func wordHashes(text string) func(func(uint64) bool) {
	const prime = 0x9e3779b97f4a7c15
	return func(yield func(uint64) bool) {
		for at := 0; at < len(text); at++ {
			if foldedBytes[text[at]] == 0 {
				continue
			}
			hash := uint64(1)
			for ; at < len(text) && foldedBytes[text[at]] != 0; at++ {
				if c := foldedBytes[text[at]]; c != '_' {
					hash = hash*131 + uint64(c)
				}
			}
			if !yield(hash * prime) {
				return
			}
		}
	}
}

// wordFilter is a Bloom filter in which each word sets three bits of one element. Its length is a power of two.
type wordFilter []uint64

func newWordFilter(text string) wordFilter {
	const bytesPerElement = 128
	filter := make(wordFilter, 1<<bits.Len(uint(len(text)/bytesPerElement)))
	for hash := range wordHashes(text) {
		element, mask := filter.locate(hash)
		*element |= mask
	}
	return filter
}

func (f wordFilter) locate(hash uint64) (element *uint64, mask uint64) {
	return &f[(hash>>24)&uint64(len(f)-1)], 1<<(hash>>58) | 1<<(hash>>52&63) | 1<<(hash>>46&63)
}

// mayHoldFolded is false only if the file lacks the word in every case and with any underscores.
func (f *File) mayHoldFolded(word Word) bool {
	element, mask := f.words().locate(word.hash)
	return *element&mask == mask || word.hash == 0
}

// MayName is false only if none of the identifiers is in the file.
func (f *File) MayName(words ...Word) bool {
	return slices.ContainsFunc(words, func(word Word) bool { return len(f.offsetsOf(word)) > 0 })
}

// Places are sorted offsets in a file.
type Places []int32

// In reports whether one of the places lies in a part of the file.
func (p Places) In(part syntax.Range) bool {
	next, _ := slices.BinarySearch(p, part.Start)
	return next < len(p) && p[next] < part.End
}

// Places returns where the identifiers may stand.
func (f *File) Places(words ...Word) (places Places) {
	for _, word := range words {
		places = append(places, f.offsetsOf(word)...)
	}
	slices.Sort(places)
	return places
}

// MayNameIn is false only if none of the identifiers is in a part of the file.
func (f *File) MayNameIn(part syntax.Range, words ...Word) bool {
	return slices.ContainsFunc(words, func(word Word) bool { return f.offsetsOf(word).In(part) })
}

// FunctionsNaming returns the outermost functions whose bodies may have one of the identifiers.
func (f *File) FunctionsNaming(words ...Word) (found []*syntax.Function) {
	places := f.Places(words...)
	if len(places) == 0 {
		return nil
	}
	for _, function := range f.Functions() {
		if places.In(function.BodyRange) {
			found = append(found, function)
		}
	}
	return found
}

// Held returns those of the identifiers that may be in the file.
func (f *File) Held(words []Word) (held []Word) {
	for _, word := range words {
		if f.MayName(word) {
			held = append(held, word)
		}
	}
	return held
}

func (f *File) offsetsOf(word Word) Places {
	if word.Text == "" || !f.mayHoldFolded(word) {
		return nil
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	offsets, known := f.offsets[word.Text]
	if !known {
		offsets = wholeWords(f.Text, word.Text)
		f.offsets[word.Text] = offsets
	}
	return offsets
}

func wholeWords(text, word string) (offsets []int32) {
	for end := 0; ; {
		skipped := strings.Index(text[end:], word)
		if skipped < 0 {
			return offsets
		}
		start := end + skipped
		if end = start + len(word); (start == 0 || foldedBytes[text[start-1]] == 0) && (end == len(text) || foldedBytes[text[end]] == 0) {
			offsets = append(offsets, int32(start))
		}
	}
}

// Words prepares several identifiers.
func Words(texts ...string) []Word {
	words := make([]Word, len(texts))
	for i, text := range texts {
		words[i] = NewWord(text)
	}
	return words
}
