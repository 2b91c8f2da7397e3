# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/audit/orphans.test.ts
line: 91
title: a loop of links ends
sourceHash: 6ff7e15bc26900b75964dfc4902fee094e1205651197532ceeab586aeb6c4d86

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The test counts and levels of a repository with three looping links.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A walk that follows links for ever, or counts a file twice.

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
