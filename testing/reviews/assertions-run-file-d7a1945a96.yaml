# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: assertions/run/file.test.ts
line: 5
title: a file of %j against %s
sourceHash: b0f049977f25867147c535b82a49d3f418801aa883f4afb5c6a99d11b9fba797

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: Whether the claim holds or fails for each file, and its sentence.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Accepting an empty file, or text that only contains the expected content.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works in temporary folders, which are removed when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes: "It was weak: it read the sentence alone, so returning a failure's text instead of throwing it would have passed."
