<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" version="3.0.2" name="app.CalcTest" time="0.27" tests="7" errors="1" skipped="2" failures="1">
  <testcase name="parses" classname="app.CalcTest" time="0.085">
    <error message="no input" type="java.lang.IllegalStateException"><![CDATA[java.lang.IllegalStateException: no input
	at app.CalcTest.parses(CalcTest.java:9)
	at java.base/java.lang.reflect.Method.invoke(Method.java:569)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
]]></error>
  </testcase>
  <testcase name="stores" classname="app.CalcTest" time="0.0">
    <skipped message="needs a database"/>
  </testcase>
  <testcase name="adds" classname="app.CalcTest" time="0.003"/>
  <testcase name="loads" classname="app.CalcTest" time="0.0">
    <skipped message="void app.CalcTest.loads() is @Disabled"/>
  </testcase>
  <testcase name="subtracts" classname="app.CalcTest" time="0.003"/>
  <testcase name="multiplies" classname="app.CalcTest" time="0.002"/>
  <testcase name="divides" classname="app.CalcTest" time="0.009">
    <failure message="expected: &lt;4&gt; but was: &lt;3&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <4> but was: <3>
	at org.junit.jupiter.api.AssertionFailureBuilder.build(AssertionFailureBuilder.java:151)
	at org.junit.jupiter.api.AssertionFailureBuilder.buildAndThrow(AssertionFailureBuilder.java:132)
	at org.junit.jupiter.api.AssertEquals.failNotEqual(AssertEquals.java:197)
	at org.junit.jupiter.api.AssertEquals.assertEquals(AssertEquals.java:150)
	at org.junit.jupiter.api.AssertEquals.assertEquals(AssertEquals.java:145)
	at org.junit.jupiter.api.Assertions.assertEquals(Assertions.java:531)
	at app.CalcTest.divides(CalcTest.java:8)
	at java.base/java.lang.reflect.Method.invoke(Method.java:569)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
]]></failure>
  </testcase>
</testsuite>