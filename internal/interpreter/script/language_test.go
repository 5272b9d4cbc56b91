package script

import (
	"fmt"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
	"pgregory.net/rapid"
)

// show turns all the values of a chunk into one string.
const show = `local function show(...)
	local t = {} for i = 1, select("#", ...) do t[i] = tostring((select(i, ...))) end return table.concat(t, ",")
end `

func evaluate(t *testing.T, chunk string) (string, error) {
	status, err := compileFunction(t, InterpretStatus, show+"return {shown = show((function(...) "+chunk+" end)(1, 2))}").ReflectStatus(widget(t, "{}"))
	return fmt.Sprint(status["shown"]), err
}

// Scripts are rewritten, and much of the library is replaced. Lua must still be Lua.
func TestLanguage(t *testing.T) {
	for chunk, want := range map[string]string{
		`return 1 .. "a" .. 2.5, "a" .. ...`:                                                                                "1a2.5,a1",
		`local function two() return "x", "y" end return "a" .. two(), two()`:                                               "ax,x,y",
		`return #{...}, #{(...)}, #{..., ...}, ({[...] = "k"})[1]`:                                                          "2,1,3,k",
		`local function f(a, b) b = a .. b a = {a, b} return a[1], a[2] end return f("x", "y")`:                             "x,xy",
		`local function f(s) local k = "k" s = s .. k return s, k end return f("x")`:                                        "xk,k",
		`local function f(n) if n < 2 then return 1 end return n * f(n - 1) end return f(5)`:                                "120",
		`local t = {n = {}} function t.n.f() return 1 end function t:g() return self.n.f() end return t:g()`:                "1",
		`local t = {} function t:f() self = {self} return #self end return t:f()`:                                           "1",
		`local function f() goto done ::done:: end return select("#", f())`:                                                 "0",
		`local n = 0 local function f() n = n + 1 end f() f() return n`:                                                     "2",
		`local t = {} t[3] = "c" t[1] = "a" t[2] = "b" return unpack(t)`:                                                    "a,b,c",
		`error = nil string = nil return error, string, ("a"):upper()`:                                                      "nil,nil,A",
		`return pcall(function(a) return a, 2 end, 1)`:                                                                      "true,1,2",
		`return pcall(error, "bad", 0)`:                                                                                     "false,bad",
		`return xpcall(function() error({code = 7}) end, function(e) return e.code end)`:                                    "false,7",
		`local t = {3, 1, 2} table.sort(t) table.insert(t, 1, 0) table.insert(t, 4) return table.concat(t, "", 2)`:          "1234",
		`local t = {1, 3, 2} table.sort(t, function(a, b) return a > b end) return table.remove(t, 1), table.remove(t), #t`: "3,1,1",
		`return string.format("%5.2f|%-3d|%03d|%s|%x|%q|%%", 1.5, 2, "7", nil, 255, "a")`:                                   ` 1.50|2  |007|nil|ff|"a"|%`,
		`return ("ab"):rep(2), ("ab"):rep(-1), ("ab"):reverse(), string.char(72, 105)`:                                      "abab,,ba,Hi",
		`return ("a.b"):find(".", 1, true)`:                                                                                 "2,2",
		`return ("a.b.c"):find("(%a)", -2)`:                                                                                 "5,5,c",
		`return ("key = value"):match("^(%w+)%s*=%s*()(%w+)$")`:                                                             "key,7,value",
		`return ("f(a(b))c"):match("%b()"), ("xaax"):match("(a)%1"), ("]-"):match("[]-]+")`:                                 "(a(b)),a,]-",
		`return ("THE (big) cat"):gsub("%f[%a]%l+", "<%0>")`:                                                                "THE (<big>) <cat>,2",
		`return ("abc"):gsub("", "-")`:                                                                                      "-a-b-c-,4",
		`return ("aaa"):gsub("^a", "%%")`:                                                                                   "%aa,1",
		`return ("a b c"):gsub("%a", {a = 1, b = false}, 2)`:                                                                "1 b c,2",
		`return ("a=1"):gsub("(.)=(.)", function(k, v) return v .. k end)`:                                                  "1a,1",
		`local s = "" for k, v in ("a=1, b=2"):gmatch("(%w)=(%w)") do s = s .. v .. k end return s`:                         "1a2b",
	} {
		if got, err := evaluate(t, chunk); got != want || err != nil {
			t.Errorf("%s\ngot %q and error %v, want %q", chunk, got, err, want)
		}
	}
}

func TestMalformedPatterns(t *testing.T) {
	for _, pattern := range []string{"%", "[a", "(a", "a)", "%1", "%b(", "%fa"} {
		_, err := evaluate(t, fmt.Sprintf("return string.match('a', %q)", pattern))
		wantError(t, err, 4, "malformed pattern")
	}
}

func TestPatternsAgreeWithTheRuntime(t *testing.T) {
	stock := lua.NewState()
	defer stock.Close()
	item := rapid.Custom(func(t *rapid.T) string {
		class := rapid.SampledFrom(strings.Fields(`a b . %a %d %s %W %p %u %x %. [ab] [^a] [a-c%d]`)).Draw(t, "class")
		quantifier := rapid.SampledFrom([]string{"", "", "*", "+", "-", "?"}).Draw(t, "quantifier")
		return fmt.Sprintf(rapid.SampledFrom([]string{"%s", "%s", "(%s)"}).Draw(t, "capture"), class+quantifier)
	})
	rapid.Check(t, func(r *rapid.T) {
		pattern := rapid.SampledFrom([]string{"", "^"}).Draw(r, "start") +
			strings.Join(rapid.SliceOfN(item, 1, 4).Draw(r, "items"), "") + rapid.SampledFrom([]string{"", "$"}).Draw(r, "end")
		chunk := fmt.Sprintf("return string.find(%q, %q)", rapid.StringMatching(`[abcZ1 .]{0,8}`).Draw(r, "subject"), pattern)
		if err := stock.DoString(show + "shown = show((function() " + chunk + " end)())"); err != nil {
			r.Fatal(err)
		}
		if got, err := evaluate(t, chunk); got != stock.GetGlobal("shown").String() || err != nil {
			r.Fatalf("%s: got %q and error %v, want %q", chunk, got, err, stock.GetGlobal("shown"))
		}
	})
}
