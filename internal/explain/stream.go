package explain

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

const (
	// blockSize is how much is kept of a log's start, of its end, and before each error.
	blockSize = 256 << 10
	// afterError is how much is kept after one.
	afterError = 32 << 10
)

// Log is what a crash log says.
type Log struct {
	// crashes holds one entry for each known error that is not a mere consequence, the most telling first.
	crashes []*crash
	// unknown is the class of the last exception of no known kind.
	unknown string
	// frames are those of that exception, or of the last traceback. They are read only if no error is known.
	frames []frame
	surroundings
}

// sighting is the last place at which an error stands, with the blocks around it.
type sighting struct {
	kind                 *kind
	before, block, after []byte
	number, offset       int
}

func (s *sighting) excerpt() string {
	text := slices.Concat(s.before, s.block, s.after)
	at := len(s.before) + s.offset
	return string(text[max(0, at-blockSize):min(len(text), at+afterError)])
}

// Read streams a log of any size in bounded memory. Its only errors are the reader's.
func Read(input io.Reader) (*Log, error) {
	input = decoded(input)
	var head, previous, block []byte
	var scanner scanner
	sightings := map[*kind]*sighting{}
	for number, ended := 0, false; !ended; number++ {
		previous, block = block, make([]byte, blockSize)
		size, err := io.ReadFull(input, block)
		if ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); err != nil && !ended {
			return nil, err
		}
		if block = block[:size]; number == 0 {
			head = block
		}
		for _, seen := range sightings {
			if seen.number == number-1 {
				seen.after = block
			}
		}
		scanner.scan(block, func(k *kind, offset int) {
			sightings[k] = &sighting{kind: k, before: previous, block: block, number: number, offset: offset}
		})
	}
	var latestFirst []*sighting
	for _, k := range kinds {
		if seen := sightings[k]; seen != nil {
			latestFirst = append(latestFirst, seen)
		}
	}
	slices.SortStableFunc(latestFirst, func(a, b *sighting) int {
		return cmp.Or(cmp.Compare(a.kind.role, b.kind.role), b.number-a.number, b.offset-a.offset)
	})
	return assemble(string(head), string(previous)+string(block), latestFirst), nil
}

// decoded undoes the UTF-16 that PowerShell writes.
func decoded(input io.Reader) io.Reader {
	buffered := bufio.NewReader(input)
	if mark, _ := buffered.Peek(2); string(mark) == "\xff\xfe" || string(mark) == "\xfe\xff" {
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(buffered)
	}
	return buffered
}

func assemble(head, tail string, sightings []*sighting) *Log {
	unknown, upTo := unknownException(linesOf(tail))
	log := &Log{unknown: unknown}
	for _, seen := range sightings {
		lines := linesOf(seen.excerpt())
		if seen.kind.role == echo && log.unknown == "" {
			log.unknown, upTo = unknownException(lines)
		}
		if log.accountsFor(seen.kind) {
			continue
		}
		read := readCrash(seen.kind, lines)
		if seen.kind.role == warning && len(log.crashes) > 0 {
			// A warning has no traceback, but the error that it announces shows which job this was.
			read.frames = log.crashes[0].frames
		}
		log.crashes = append(log.crashes, read)
	}
	if len(log.crashes) > 0 {
		log.surroundings = readSurroundings(strings.Join([]string{head, sightings[0].excerpt(), tail}, "\n"), log.crashes[0])
	} else {
		log.frames = lastFrames(upTo)
	}
	return log
}

// accountsFor reports whether a graver error makes one of this kind beside the point.
func (l *Log) accountsFor(k *kind) bool {
	switch {
	case k.role == fatal:
		return false
	case len(l.crashes) > 0:
		return !slices.Contains(k.leadsTo, l.crashes[0].kind)
	}
	return l.unknown != ""
}
