# perl concordance.pl FILE: counts words, stems and pairs of words, and prints the commonest.
use strict;
use warnings;

my (%words, %stems, %pairs);
while (my $line = <>) {
    my $previous = '^';
    for my $word ($line =~ /([a-z]+)/g) {
        (my $stem = $word) =~ s/(?:ing|e[drs]|al)$//;
        $words{$word}++;
        $stems{$stem}++;
        $pairs{"$previous $word"}++;
        $previous = $word;
    }
}

for my $counts (\%words, \%stems, \%pairs) {
    my @ranked = sort { $counts->{$b} <=> $counts->{$a} or $a cmp $b } keys %$counts;
    printf "%6d %s\n", $counts->{$_}, $_ for @ranked[0 .. 2];
}
