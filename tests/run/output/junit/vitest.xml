<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="6" failures="1" errors="0" time="0.010335074">
    <testsuite name="calc.test.js" timestamp="2026-12-31T07:19:02.728Z" hostname="dev" tests="6" failures="1" errors="0" skipped="2" time="0.010335074">
        <testcase classname="calc.test.js" name="adds" time="0.002897733">
        </testcase>
        <testcase classname="calc.test.js" name="subtracts" time="0.000239958">
        </testcase>
        <testcase classname="calc.test.js" name="multiplies" time="0.000184456">
        </testcase>
        <testcase classname="calc.test.js" name="divides" time="0.005695725">
            <failure message="expected 3.5 to be 4 // Object.is equality" type="AssertionError">
AssertionError: expected 3.5 to be 4 // Object.is equality

- Expected
+ Received

- 4
+ 3.5

 ❯ calc.test.js:5:39
            </failure>
        </testcase>
        <testcase classname="calc.test.js" name="stores" time="0">
            <skipped/>
        </testcase>
        <testcase classname="calc.test.js" name="loads" time="0">
            <skipped/>
        </testcase>
    </testsuite>
</testsuites>
