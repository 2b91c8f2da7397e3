# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/cli/run-errors.int.test.ts
line: 93
title: a Node that the platform does not run on blocks
sourceHash: 6f28bac9bf2f19ebc4440bc89e6da15f667da3d1ebf70efab03b05a2fb6f38b5

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The exit code and the output of the real command.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Starting the install on a Node that the config excludes, or exiting 1 instead of 3.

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
