# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/audit/time-policy.test.ts
line: 86
title: JSX is read, and an integration test may retry and use what its config allows
sourceHash: 6a8d0fd7b41e4d6866d655f4c5a683babf1237cebcf60e293e748c2ffcf15921

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The exact findings for a JSX test in an integration project.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Failing to parse JSX, or holding an integration test to the limits of a unit test.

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
