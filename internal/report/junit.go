package report

import (
	"bufio"
	"encoding/xml"
	"strings"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	File    string       `xml:"file,attr,omitempty"`
	Line    int          `xml:"line,attr,omitempty"`
	Failure *junitDetail `xml:"failure"`
	Skipped *junitDetail `xml:"skipped"`
}

type junitDetail struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a suite for each file, with a failed test for each finding.
func writeJUnit(out *bufio.Writer, r *Report) error {
	document := junitSuites{junitCounts: junitCounts{Name: "gradvet"}}
	for _, found := range r.Findings {
		path := Printable(r.path(found.At.File.Abs))
		place := Printable(r.place(found.At))
		document.add(path, junitCase{
			Name: found.Rule + " at " + place, Class: path, File: path, Line: found.At.File.Place(found.At.Start).Line,
			Failure: &junitDetail{Printable(headline(found)), found.Severity.String(), strings.Join(append([]string{place}, r.details(found)...), "\n")},
		})
	}
	for _, skipped := range r.Skipped {
		path := Printable(r.path(skipped.Abs))
		document.add(path, junitCase{Name: path, Class: path, File: path, Skipped: &junitDetail{Message: Printable(skipped.Reason)}})
	}
	if len(r.Findings) == 0 {
		// Some services take a report without a test for a broken one.
		document.add("gradvet", junitCase{Name: "no findings", Class: "gradvet"})
	}
	printf(out, "%s", xml.Header)
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	return out.WriteByte('\n')
}

func (s *junitSuites) add(name string, test junitCase) {
	if len(s.Suites) == 0 || s.Suites[len(s.Suites)-1].Name != name {
		s.Suites = append(s.Suites, &junitSuite{junitCounts: junitCounts{Name: name}})
	}
	suite := s.Suites[len(s.Suites)-1]
	suite.Cases = append(suite.Cases, test)
	suite.Tests++
	s.Tests++
	if test.Failure != nil {
		suite.Failures++
		s.Failures++
	}
	if test.Skipped != nil {
		suite.Skipped++
	}
}
