# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/contain/contain.int.test.ts
line: 66
title: '%j is a usage error'
sourceHash: 54bad75099f173edda370179041112fdedca1a0145f8615dbce3df6e0a485bff

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The exit code and the message for four bad command lines.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Exiting 1, or printing a stack, for a program that does not exist.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It runs the built command with its own HOME and temporary folders, which are removed when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
