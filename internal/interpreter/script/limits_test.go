package script

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// The clock stands still in synctest, so on any machine it is the counted limits that stop these.
func TestLimits(t *testing.T) {
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprint("v", i))
	}
	locals := strings.Join(names, ",")
	for name, tc := range map[string]struct{ body, message string }{
		"loop":             {`while true do end`, "steps"},
		"goto":             {`::again:: goto again`, "steps"},
		"loop in pcall":    {`return {ok = pcall(function() while true do end end)}`, "steps"},
		"pcall in a loop":  {`while true do pcall(function() while true do end end) end`, "steps"},
		"loop in xpcall":   {`return xpcall(function() while true do end end, function() return {} end)`, "steps"},
		"loop in sort":     {`table.sort({1, 2}, function() while true do end end)`, "steps"},
		"backtracking":     {`string.find(("a"):rep(40), ("a*"):rep(30) .. "b")`, "steps"},
		"lazy repetition":  {`("a"):rep(1e5):match("a-b")`, "steps"},
		"doubling":         {`local s = "x" while true do s = s .. s end`, "string of more than 4 MiB"},
		"caught doubling":  {`pcall(function() local s = "x" while true do s = s .. s end end) return {}`, "string of more than"},
		"table.concat":     {`local s = "x" while true do s = table.concat({s, s}, s) end`, "string of more than"},
		"string.format":    {`local s = "x" while true do s = string.format("%s%s", s, s) end`, "string of more than"},
		"string.rep":       {`string.rep("x", 1e12)`, "string of more than"},
		"string.gsub":      {`local s = "xx" while true do s = s:gsub(".+", "%0%0") end`, "steps"},
		"many strings":     {`local s, t = ("x"):rep(1e6), {} while true do t[#t + 1] = s:upper() end`, "memory"},
		"many messages":    {`local s, t = ("x"):rep(1e6), {} while true do t[#t + 1] = select(2, pcall(error, s)) end`, "memory"},
		"long list":        {`local t = {} for i = 1, 1e9 do t[i] = i end`, "memory"},
		"many tables":      {`local t while true do t = {t} end`, "memory"},
		"lists of nil":     {`local function f(...) local t while true do t = {t, ...} end end f(unpack({}, 1, 4000))`, "memory"},
		"closures":         {`local f while true do local g, ` + locals + ` = f f = function() return g, ` + locals + ` end end`, "memory"},
		"named closures":   {`while true do local g, ` + locals + ` = f function f() return g, ` + locals + ` end end`, "memory"},
		"sparse table":     {`local t = {} t[6e7] = 1`, "memory"},
		"sparse literal":   {`return {[6e7] = 1}`, "memory"},
		"sparse insert":    {`table.insert({}, 6e7, 1)`, "memory"},
		"sparse input":     {`obj[6e7] = 1`, "memory"},
		"sparse module":    {`math[6e7] = 1`, "memory"},
		"sparse date":      {`os.date("*t")[6e7] = 1`, "memory"},
		"sparse helper":    {`kube.accuratePodRequirements({})[6e7] = 1`, "memory"},
		"shared subtables": {`local t = {1} for i = 1, 60 do t = {t, t} end return {t = t}`, "status is larger than 8 MiB"},
		"shared strings":   {`local s = ("x"):rep(3e6) return {a = s, b = s, c = s}`, "status is larger than 8 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				set := compileFunction(t, InterpretStatus, tc.body)
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				err := invoke(set, InterpretStatus, widget(t, "{}"))
				runtime.ReadMemStats(&after)
				if !wantError(t, err, 2, tc.message).Limit {
					t.Error("the error is not marked as a limit")
				}
				if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 3*maxMemory {
					t.Errorf("allocated %d MiB, garbage included", allocated>>20)
				}
			})
		})
	}
}

func TestBounds(t *testing.T) {
	for body, message := range map[string]string{
		`local function f() return f() end f()`:                   "calls nest more than 200 deep",
		`unpack({}, 1, 1e9)`:                                      "holds more than 16384",
		`string.format("%999999999d", 1)`:                         "invalid directive",
		`string.match("", ("a?"):rep(300))`:                       "too many repetitions",
		`(function(...) arg[6e7] = 1 end)()`:                      "attempt to index",
		`local t = {} for i = 1, 200 do t = {t = t} end return t`: "nests more than 100 deep",
	} {
		t.Run(body, func(t *testing.T) {
			wantError(t, invoke(compileFunction(t, InterpretStatus, body), InterpretStatus, widget(t, "{}")), 2, message)
		})
	}
}

func TestTimeIsTheLastLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := compileFunction(t, InterpretStatus, `for i = 1, 1000 do end return {}`).functions[InterpretStatus]
		wantError(t, f.protect(func(m *machine) error {
			time.Sleep(maxTime + time.Millisecond)
			_, err := f.run(m, nil)
			return err
		}), 2, "ran for more than 3s")
	})
}

func TestNothingReachesOutside(t *testing.T) {
	for name := range strings.FieldsSeq(`io debug package coroutine channel _G load loadstring loadfile dofile module
		getfenv setfenv getmetatable setmetatable rawset newproxy collectgarbage
		os.execute os.getenv os.exit os.remove os.tmpname string.dump math.random`) {
		if absent, err := compileFunction(t, InterpretHealth, "return "+name+" == nil").Healthy(widget(t, "{}")); !absent || err != nil {
			t.Errorf("%s is within reach: %v", name, err)
		}
	}
}

func TestRunawayFunctionIsPaused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// It runs away only during the first second, so a later failure shows that it was not run.
		set := compileFunction(t, InterpretHealth, `if obj.spec.odd and os.time() <= obj.spec.odd then obj[6e7] = 1 end return true`)
		odd := func() string { return fmt.Sprintf("{odd: %d}", time.Now().Unix()) }
		check := func(name, spec string, wantFailure bool) {
			t.Helper()
			obj := widget(t, spec)
			obj.SetName(name)
			if _, err := set.Healthy(obj); (err != nil) != wantFailure {
				t.Fatalf("%s with %s: got error %v, want failure %t", name, spec, err, wantFailure)
			}
		}

		spec := odd()
		for range 2 * maxStreak {
			check("odd", spec, true)
		}
		time.Sleep(Pause - time.Second)
		check("odd", spec, true)
		check("other", "{}", false)
		time.Sleep(time.Second)
		check("odd", spec, false)

		check("mended", odd(), true)
		check("mended", "{}", false)

		for i := range maxStreak {
			check(fmt.Sprint("odd", i), odd(), true)
		}
		check("other", "{}", true)
		time.Sleep(Pause)
		check("other", "{}", false)
	})
}
