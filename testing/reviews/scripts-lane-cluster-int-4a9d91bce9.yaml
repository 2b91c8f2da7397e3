# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/lane/cluster.int.test.ts
line: 103
title: storeApproval stores an approval that the platform has lost, and the run says so
sourceHash: d358f15cac5442d5d18c6e0e5c993652133298473bcda97ff3cbdc79a213e068

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: That the gate test passes through a proxy which loses each new approval, and the warning and the fact in the evidence.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: An option that reports storing the approval and does not store it, or stores it without saying so.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has an org of its own on the file's stand-in cluster. onTestFinished closes the proxy, and the helper requires that nothing is left.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes: "It was weak: it ran a test that never reads the stored approval, and so trusted the run's own word."
