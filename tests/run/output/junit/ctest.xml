<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="6"
	failures="1"
	disabled="1"
	skipped="1"
	hostname=""
	time="0"
	timestamp="2026-12-31T07:14:55"
	>
	<testcase name="add" classname="add" time="0.00298466" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="sub" classname="sub" time="0.00392752" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="mul" classname="mul" time="0.00777461" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="div" classname="div" time="0.00271631" status="fail">
		<failure message=""/>
		<system-out>got 3, want 4
</system-out>
	</testcase>
	<testcase name="store" classname="store" time="0.00465229" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<system-out></system-out>
	</testcase>
	<testcase name="slow" classname="slow" time="0" status="disabled">
		<system-out>Disabled</system-out>
	</testcase>
</testsuite>
