# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/audit/follow/shell.test.ts
line: 30
title: a step > %j gates "%s"
sourceHash: 57344f57c9bde4ea54279dd73eb81b0f709ba37fa31229e0c80e0c71c4d323c5

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: Which packages each shell script gates, does not gate, or leaves unknown.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Counting tests as gated when their failure is lost, as after "|| true".

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works in temporary folders, which are removed when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
